# A build step of cuctor_generate(), run with cmake -P. It finds the command that compiles GENERATED
# in the compilation database DATABASE, and writes ENTRY: a database with that command for SOURCE.
# ENTRY is touched only if it changes.

cmake_minimum_required(VERSION 3.25)

function(json_string result text)
  string(REGEX REPLACE "([\\\"])" "\\\\\\1" text "${text}")
  set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Cut the entry out as text: each string(JSON) would parse the whole database again.
file(READ "${DATABASE}" database)
json_string(generated_json "${GENERATED}")
string(FIND "${database}" "\"file\": ${generated_json}" position)
if(position EQUAL -1)
  message(FATAL_ERROR "cuctor_generate: ${DATABASE} has no command for ${GENERATED}; "
                      "leave the target's EXPORT_COMPILE_COMMANDS property on")
endif()
string(SUBSTRING "${database}" 0 ${position} before)
string(FIND "${before}" "\n{" start REVERSE)
string(SUBSTRING "${before}" ${start} -1 entry)
string(APPEND entry "\"file\": \"\"}")
string(JSON directory GET "${entry}" directory)
string(JSON command GET "${entry}" command)

string(REPLACE " \"${GENERATED}\" " " ${GENERATED} " command "${command}")
string(FIND "${command}" " ${GENERATED} " position)
if(position EQUAL -1)
  message(FATAL_ERROR "cuctor_generate: cannot find ${GENERATED} in its command: ${command}")
endif()
# Only "-o OBJECT" follows, which is not needed, and which CMake does not always quote.
string(SUBSTRING "${command}" 0 ${position} command)
json_string(source_json "${SOURCE}")
string(APPEND command " ${source_json}")

json_string(directory_json "${directory}")
json_string(command_json "${command}")
file(WRITE "${ENTRY}.new" "[{
  \"directory\": ${directory_json},
  \"command\": ${command_json},
  \"file\": ${source_json}
}]\n")
# Reading it back catches a full disk, and renaming means that a killed build leaves no half.
file(READ "${ENTRY}.new" new)
string(JSON ignored GET "${new}" 0 file)
set(old "")
if(EXISTS "${ENTRY}")
  file(READ "${ENTRY}" old)
endif()
if(new STREQUAL old)
  file(REMOVE "${ENTRY}.new")
else()
  file(RENAME "${ENTRY}.new" "${ENTRY}")
endif()
