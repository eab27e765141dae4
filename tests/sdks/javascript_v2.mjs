// The job of test_sdks.py on aws-sdk v2, speaking API 2011-12-05.
import AWS from "aws-sdk";

const [endpoint, TableName, largeName, largeCount] = process.argv.slice(2);
const db = new AWS.DynamoDB({ apiVersion: "2011-12-05", endpoint, maxRetries: 0 });

await db
  .createTable({
    TableName,
    KeySchema: {
      HashKeyElement: { AttributeName: "pk", AttributeType: "S" },
      RangeKeyElement: { AttributeName: "sk", AttributeType: "N" },
    },
    ProvisionedThroughput: { ReadCapacityUnits: 10, WriteCapacityUnits: 10 },
  })
  .promise();
await db.waitFor("tableExists", { TableName }).promise();
for (let number = 10; number > 0; number--) {
  await db.putItem({ TableName, Item: { pk: { S: "a" }, sk: { N: `${number}` } } }).promise();
}

const pages = [];
let request = db.query({ TableName, HashKeyValue: { S: "a" }, Limit: 4 });
while (request) {
  const page = await request.promise();
  pages.push(page.Items.map((item) => Number(item.sk.N)));
  request = page.$response.nextPage();
}

const Keys = Array.from({ length: largeCount }, (_, n) => ({ HashKeyElement: { N: `${n}` } }));
const sizes = {};
let batches = 0;
for (let RequestItems = { [largeName]: { Keys } }; largeName in RequestItems; batches++) {
  const reply = await db.batchGetItem({ RequestItems }).promise();
  for (const item of reply.Responses[largeName].Items) {
    sizes[item.pk.N] = item.filler.S.length;
  }
  RequestItems = reply.UnprocessedKeys;
}

console.log(JSON.stringify({ pages, batches, sizes }));
