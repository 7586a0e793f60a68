add_subdirectory(demo)
