/* bucket.h: a folder that stands for an S3 bucket, in which an object's key is a file's path.
 *
 * Buckets are the subfolders of one directory. No name, key or link reaches outside it: a path
 * is opened one part at a time, no part is "..", and no link is followed.
 *
 * Failures are ERROR_VALIDATION for a name that no file can have, ERROR_RESOURCE_NOT_FOUND,
 * ERROR_ACCESS_DENIED (a link too) and ERROR_INTERNAL. Messages hold no path above the bucket. */
#pragma once
#include "base/scope.h"

typedef struct {
    const char *directory;
    Slice name;
} BucketFolder;

/* Refuses a NULL directory, saying which flag is missing, and a name or a prefix (which may be
 * absent) that no file can have. Touches no file. */
MUST_USE bool bucket_check(Scope *scope, BucketFolder bucket, Slice prefix);

/* Replaces the object whole or not at all, and syncs it. The bucket must exist. What this makes
 * is private to its owner. */
MUST_USE bool bucket_put(Scope *scope, BucketFolder bucket, Slice key, Slice bytes);

/* Opens an object for reading. The caller closes the descriptor. */
MUST_USE bool bucket_open(Scope *scope, BucketFolder bucket, Slice key, int *descriptor);

typedef struct {
    Slice key;
    int64_t size;
} BucketObject;

typedef struct {
    BucketObject *objects;
    size_t count;
} BucketListing;

/* The objects whose keys start with `prefix`, in order. Only plain files are objects. */
MUST_USE bool bucket_list(Scope *scope, BucketFolder bucket, Slice prefix, BucketListing *listing);

/* The FailureCode of an export or an import that met this error. */
const char *bucket_failure_code(ErrorType type);
