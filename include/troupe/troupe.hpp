#pragma once

/// @file
/// The whole public API.

#include <troupe/check.hpp>
#include <troupe/compile.hpp>
#include <troupe/coroutine.hpp>
#include <troupe/direct.hpp>
#include <troupe/files.hpp>
#include <troupe/frame_loop.hpp>
#include <troupe/json.hpp>
#include <troupe/runtime.hpp>
#include <troupe/save.hpp>
#include <troupe/save_state.hpp>
#include <troupe/timer.hpp>
#include <troupe/translation.hpp>
