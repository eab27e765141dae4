/* global test */
const { useStator } = require("stator-db");

require("./cases.cjs")(test, useStator());
