// A client of stator on ElectroDB: two entities in one table.
// Usage: node electrodb.mjs ENDPOINT TABLE, where the table is as in test_programs.py.
import assert from "node:assert/strict";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { Entity, Service } from "electrodb";

const [endpoint, table] = process.argv.slice(2);
const model = (entity) => ({ service: "shop", entity, version: "1" });
const key = (field, ...composite) => ({ field, composite });

const customer = new Entity({
  model: model("customer"),
  attributes: { name: { type: "string" }, credit: { type: "number" } },
  indexes: { own: { collection: "account", pk: key("pk", "name"), sk: key("sk") } },
});
const order = new Entity({
  model: model("order"),
  attributes: {
    name: { type: "string" },
    number: { type: "number", padding: { length: 4, char: "0" } },
    state: { type: ["open", "shipped"] },
    labels: { type: "set", items: "string" },
    events: { type: "list", items: { type: "string" }, default: [] },
  },
  indexes: {
    own: { collection: "account", pk: key("pk", "name"), sk: key("sk", "number") },
    byState: { index: "gsi1", pk: key("gsi1pk", "state"), sk: key("gsi1sk", "number") },
  },
});
const shop = new Service({ customer, order }, { table, client: new DynamoDBClient({ endpoint }) });

const numbers = (result) => result.data.map((each) => each.number);
const openOrders = () => order.query.byState({ state: "open" }).go({ limit: 2, pages: "all" });
const adas = (number) => ({ name: "ada", number });

await customer.create({ name: "ada", credit: 10 }).go();
await assert.rejects(customer.create({ name: "ada" }).go(), /conditional request failed/);

const orders = [1, 2, 3, 10, 11].map((number) => ({ ...adas(number), state: "open" }));
assert.deepEqual((await order.put(orders).go()).unprocessed, []);
assert.deepEqual(numbers(await openOrders()), [1, 2, 3, 10, 11]);

const between = order.query.own({ name: "ada" }).between({ number: 2 }, { number: 10 });
assert.deepEqual(numbers(await between.go({ order: "desc" })), [10, 3, 2]);

const patch = order.patch(adas(1)).add({ labels: ["gift"] }).append({ events: ["paid"] });
const { data: patched } = await patch.go({ response: "all_new" });
assert.deepEqual(patched, { ...orders[0], labels: ["gift"], events: ["paid"] });

const gifts = order.scan.where(({ labels }, { contains }) => contains(labels, "gift"));
assert.deepEqual(numbers(await gifts.go({ pages: "all" })), [1]);

const ship = (number) =>
  shop.transaction
    .write(() => [
      order.patch(adas(number)).set({ state: "shipped" }).commit(),
      customer
        .patch({ name: "ada" })
        .subtract({ credit: 7 })
        .where(({ credit }, { gte }) => gte(credit, 7))
        .commit(),
    ])
    .go();
assert.equal((await ship(2)).canceled, false);
const reasons = (await ship(3)).data.map((each) => each.code);
assert.deepEqual(reasons, ["None", "ConditionalCheckFailed"]);
assert.deepEqual(numbers(await openOrders()), [1, 3, 10, 11]);

await order.delete(adas(11)).go();
const { data: account } = await shop.collections.account({ name: "ada" }).go();
assert.deepEqual(account.customer, [{ name: "ada", credit: 3 }]);
assert.deepEqual(numbers({ data: account.order }), [1, 2, 3, 10]);
assert.deepEqual(numbers(await order.get([adas(3), adas(11)]).go()), [3]);
