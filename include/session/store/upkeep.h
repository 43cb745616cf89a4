#pragma once

#include "session/merge/upkeep.h"
