// Pages a Query and drains a BatchGetItem through API 2011-12-05. Run load.py first.
//
// Usage: node read_2011.mjs [ENDPOINT]
import AWS from "aws-sdk";

/** @typedef {{code: {N: string}, text: {S: string}, name: {S: string}}} Character */

const dynamodb = new AWS.DynamoDB({
  apiVersion: "2011-12-05",
  endpoint: process.argv[2] ?? "http://127.0.0.1:8000",
  region: "us-east-1",
  credentials: { accessKeyId: "local", secretAccessKey: "local" },
});

/** @param {Character} item */
function show(item) {
  const code = Number(item.code.N).toString(16).toUpperCase().padStart(4, "0");
  console.log(`U+${code} ${item.text.S} ${item.name.S}`);
}

// dynamodb.query(...) does the same as makeRequest, but its types describe only the 2012 API.
/** @type {Record<string, unknown>} */
const currencySigns = { TableName: "Unicode", HashKeyValue: { S: "Sc" }, Limit: 25 };
let number = 0;
do {
  const page = await dynamodb.makeRequest("query", currencySigns).promise();
  console.log(`Page ${++number}`);
  page.Items.forEach(show);
  currencySigns.ExclusiveStartKey = page.LastEvaluatedKey;
} while (currencySigns.ExclusiveStartKey);

// A reply may hold only some of the items, in any order. Ask again for its UnprocessedKeys.
const Keys = [..."αβγδεζηθικλμνξοπρςστυφχψω"].map((letter) => ({
  HashKeyElement: { S: "Ll" },
  RangeKeyElement: { N: String(letter.codePointAt(0)) },
}));
/** @type {Character[]} */
const letters = [];
let RequestItems = { Unicode: { Keys } };
while (RequestItems.Unicode) {
  const reply = await dynamodb.makeRequest("batchGetItem", { RequestItems }).promise();
  letters.push(...reply.Responses.Unicode.Items);
  RequestItems = reply.UnprocessedKeys;
}
console.log("Batch");
letters.sort((a, b) => Number(a.code.N) - Number(b.code.N)).forEach(show);
