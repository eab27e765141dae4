// The job of test_sdks.py on the JavaScript v3 SDK's document client.
import { DynamoDB, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocument, paginateQuery } from "@aws-sdk/lib-dynamodb";

const [endpoint, TableName, largeName, largeCount] = process.argv.slice(2);
const client = new DynamoDB({ endpoint, maxAttempts: 1 });
const db = DynamoDBDocument.from(client);

await client.createTable({
  TableName,
  KeySchema: [
    { AttributeName: "pk", KeyType: "HASH" },
    { AttributeName: "sk", KeyType: "RANGE" },
  ],
  AttributeDefinitions: [
    { AttributeName: "pk", AttributeType: "S" },
    { AttributeName: "sk", AttributeType: "N" },
  ],
  BillingMode: "PAY_PER_REQUEST",
});
await waitUntilTableExists({ client, maxWaitTime: 120 }, { TableName });
for (let sk = 10; sk > 0; sk--) {
  await db.put({ TableName, Item: { pk: "a", sk } });
}

const pages = [];
const query = {
  TableName,
  KeyConditionExpression: "pk = :pk",
  ExpressionAttributeValues: { ":pk": "a" },
};
for await (const page of paginateQuery({ client: db, pageSize: 4 }, query)) {
  pages.push(page.Items.map((item) => item.sk));
}

const Keys = Array.from({ length: largeCount }, (_, pk) => ({ pk }));
const sizes = {};
let batches = 0;
for (let RequestItems = { [largeName]: { Keys } }; largeName in RequestItems; batches++) {
  const reply = await db.batchGet({ RequestItems });
  for (const item of reply.Responses[largeName]) {
    sizes[item.pk] = item.filler.length;
  }
  RequestItems = reply.UnprocessedKeys;
}

console.log(JSON.stringify({ pages, batches, sizes }));
