import { useStator } from "stator-db";
import { afterAll, afterEach, beforeEach, test } from "vitest";
import cases from "./cases.cjs";

cases(test, useStator({ beforeEach, afterEach, afterAll }));
