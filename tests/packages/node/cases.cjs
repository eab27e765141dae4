// The same tests for every runner. Each makes the same table, so each needs a fresh workspace.
const assert = require("node:assert");
const { CreateTableCommand, DynamoDB } = require("@aws-sdk/client-dynamodb");

const TableName = "Notes";
const Key = { id: { S: "a" } };

module.exports = (test, stator) => {
  async function given() {
    await stator.client.send(
      new CreateTableCommand({
        TableName,
        KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
        AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
        BillingMode: "PAY_PER_REQUEST",
      }),
    );
    // Configured by the environment alone, as an application's client would be.
    assert.equal(process.env.AWS_ENDPOINT_URL, stator.endpoint);
    const db = new DynamoDB({ maxAttempts: 1 });
    await db.putItem({ TableName, Item: Key });
    return db;
  }

  test("a snapshot comes back", async () => {
    const db = await given();
    await stator.snapshot("one");
    await stator.reset({ keepTables: true });
    assert.equal((await db.scan({ TableName })).Count, 0);
    await stator.restore("one");
    assert.equal((await db.scan({ TableName })).Count, 1);
    await stator.deleteSnapshot("one");
    await assert.rejects(stator.restore("one"), /no snapshot/);
  });

  test("faults strike, and the clock moves", async () => {
    const db = await given();
    await stator.addFault({ Kind: "Throttle", TableName, Key });
    await assert.rejects(db.getItem({ TableName, Key }), /ProvisionedThroughputExceeded/);
    await stator.clearFaults();
    await stator.holdExpiry();
    assert.ok((await stator.advanceClock(7200)) > Date.now() / 1000 + 3600);
    assert.equal((await db.getItem({ TableName, Key })).Item.id.S, "a");
  });
};
