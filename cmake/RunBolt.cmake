# Replaces PROGRAM with what BOLT makes of it. If a step fails, this warns and leaves it as it is.
#
#   cmake -DBOLT=... -DPROGRAM=... -DTRAINING=... -DNVCC=... -DWORK=... -P RunBolt.cmake

cmake_minimum_required(VERSION 3.25)

# Beside the program, which finds the runtime's headers relative to itself.
set(candidate "${PROGRAM}.bolt")
set(profile "${WORK}/profile.fdata")
set(ENV{CUCTOR_CACHE_DIR} "${WORK}/cache")
unset(ENV{CUCTOR_CACHE_SIZE})

macro(attempt)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK}" TIMEOUT 600
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  file(REMOVE_RECURSE "${WORK}/cache")
  if(NOT status EQUAL 0)
    file(REMOVE "${candidate}")
    message(WARNING "cuctor works, but is not optimized with BOLT. -DCUCTOR_BOLT=OFF skips the try. "
                    "${ARGV0} ended with ${status}:\n${output}")
    return()
  endif()
endmacro()

file(MAKE_DIRECTORY "${WORK}")
set(train "${candidate}" "${TRAINING}" --nvcc "${NVCC}" -o trained.cu)

# Edits to cuctor leave Clang's functions as they are, so a profile serves for many links. BOLT
# ignores the parts that no longer fit.
if("${TRAINING}" IS_NEWER_THAN "${profile}" OR "${BOLT}" IS_NEWER_THAN "${profile}")
  attempt("${BOLT}" "${PROGRAM}" -o "${candidate}" -instrument
          "-instrumentation-binpath=${candidate}" "-instrumentation-file=${profile}.new")
  attempt(${train})
  attempt("${CMAKE_COMMAND}" -E rename "${profile}.new" "${profile}")
endif()

attempt("${BOLT}" "${PROGRAM}" -o "${candidate}" -data "${profile}" -reorder-blocks=ext-tsp
        -reorder-functions=cdsort -split-functions -split-all-cold -split-eh)
attempt(${train})
file(RENAME "${candidate}" "${PROGRAM}")
