#pragma once

#include <libpq-fe.h>

namespace troupe::server {

/// Throws `Io` if libpq cannot be loaded, or lacks the function.
void* libpq_function(const char* name);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member of that name.
#define TROUPE_LIBPQ(name) decltype(&PQ##name) name = reinterpret_cast<decltype(&PQ##name)>(libpq_function("PQ" #name))

/// libpq's functions, without their prefix. It is loaded only when it is needed, since it brings some twenty more
/// libraries, which would double the time that every `troupe` command takes to start.
struct Libpq {
  TROUPE_LIBPQ(clear);
  TROUPE_LIBPQ(connectdbParams);
  TROUPE_LIBPQ(conninfoFree);
  TROUPE_LIBPQ(conninfoParse);
  TROUPE_LIBPQ(consumeInput);
  TROUPE_LIBPQ(enterPipelineMode);
  TROUPE_LIBPQ(errorMessage);
  TROUPE_LIBPQ(exitPipelineMode);
  TROUPE_LIBPQ(finish);
  TROUPE_LIBPQ(flush);
  TROUPE_LIBPQ(getResult);
  TROUPE_LIBPQ(getlength);
  TROUPE_LIBPQ(getvalue);
  TROUPE_LIBPQ(isBusy);
  TROUPE_LIBPQ(ntuples);
  TROUPE_LIBPQ(pipelineSync);
  TROUPE_LIBPQ(resultErrorField);
  TROUPE_LIBPQ(resultErrorMessage);
  TROUPE_LIBPQ(resultStatus);
  TROUPE_LIBPQ(sendPrepare);
  TROUPE_LIBPQ(sendQuery);
  TROUPE_LIBPQ(sendQueryPrepared);
  TROUPE_LIBPQ(setNoticeProcessor);
  TROUPE_LIBPQ(setnonblocking);
  TROUPE_LIBPQ(socket);
  TROUPE_LIBPQ(status);
};

#undef TROUPE_LIBPQ

const Libpq& pq();

}  // namespace troupe::server
