/* module.h: the one symbol by which the program finds the MongoDB engine. */
#pragma once
#include "store/open.h"

#define MONGODB_MODULE_FILE "stator-mongodb.so"

typedef struct {
    const char *version;
    bool (*open)(Scope *scope, const StoreOptions *options, Store **store);
} MongodbModule;

__attribute__((visibility("default"))) extern const MongodbModule stator_mongodb;
