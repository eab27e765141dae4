import test from "node:test";
import { useStator } from "stator-db";
import cases from "./cases.cjs";

cases(test, useStator(test));
