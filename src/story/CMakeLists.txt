troupe_glob_with_system(sources)
troupe_part(story ${sources})
