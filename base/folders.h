/* The user's folders for data and for caches. */
#pragma once

/* warpgauge's folder under an XDG variable, or else under $HOME/`usual`. The caller frees it. */
char *wg_user_folder(const char *variable, const char *usual);
