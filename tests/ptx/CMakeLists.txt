add_library(wg_ptx_dialects STATIC)
wg_embed(wg_ptx_dialects dialects_ptx dialects.ptx)
wg_unit_tests(ptx wg_ptx wg_ptx_dialects)
