# Cost tables and profiles, and the totals in them. The runtime links this, so it needs only libc.
add_library(flopmeter-profile STATIC
  bytes.c columns.c gaps.c identity.c job.c levels.c records.c table_reader.c table_writer.c tally.c text.c)
target_include_directories(flopmeter-profile PUBLIC include)
target_link_libraries(flopmeter-profile PUBLIC flopmeter-abi)
