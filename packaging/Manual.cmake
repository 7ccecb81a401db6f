# Writes the manual page OUTPUT of release VERSION, with each command as PROGRAM's --help gives it.

# Turns the text in `variable` from a usage line, prose, options and examples into roff.
function(typeset variable)
  string(REPLACE "\\" "\\e" text "${${variable}}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REGEX MATCH "\nExamples?:\n.*" examples "${text}")
  string(REPLACE "${examples}" "" text "${text}")
  string(REGEX REPLACE "^Usage: ([^\n]*)\n" "\\\\fB\\1\\\\fR\n.PP\n" text "${text}")
  string(REGEX REPLACE "\n\n([A-Z][a-z]+:)\n" "\n.PP\n\\1\n" text "${text}")
  string(REGEX REPLACE "\n+ +((-., )?--[a-z-]+)( [A-Z][^ \n]*| [a-z]+\\|[^ \n]*|)"
                       "\n.TP\n\\\\fB\\1\\\\fI\\3\\\\fR\n" text "${text}")
  string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
  string(REGEX REPLACE "^\n(Examples?:)\n" ".PP\n\\1\n.EX\n" examples "${examples}")
  string(REPLACE "\n  " "\n" examples "${examples}")
  string(REPLACE "-" "\\-" text "${text}${examples}.EE\n")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE overview COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ".*Commands:(.*)Examples:.*" "\\1" overview "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
foreach(command IN LISTS commands)
  string(STRIP ${command} command)
  execute_process(COMMAND ${PROGRAM} ${command} --help OUTPUT_VARIABLE help
                  COMMAND_ERROR_IS_FATAL ANY)
  typeset(help)
  string(APPEND COMMANDS ".SS ${command}\n${help}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/warpgauge.1.in ${OUTPUT} @ONLY)
