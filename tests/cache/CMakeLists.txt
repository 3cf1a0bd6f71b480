foreach(case IN ITEMS Preambles Pruning Instances Passes Entries)
  add_test(NAME cache.${case} COMMAND Python3::Interpreter -B -m unittest test_cache.${case}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST cache.${case} PROPERTY ENVIRONMENT
    "CUCTOR=$<TARGET_FILE:cuctor>" "CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()
