import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.primaryPartitionKey;
import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.primarySortKey;
import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.secondaryPartitionKey;
import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.secondarySortKey;

import java.math.BigDecimal;
import java.net.URI;
import java.util.List;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Key;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.extensions.VersionedRecordExtension.AttributeTags;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.enhanced.dynamodb.model.ReadBatch;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.CancellationReason;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/**
 * A client of stator on the AWS SDK for Java v2 and its enhanced client. It throws at the first
 * answer that it does not expect. Usage: java Shop.java ENDPOINT TABLE
 */
public class Shop {
    static class Order {
        String customer;
        Integer number;
        String state;
        BigDecimal total;
        Integer version;
    }

    static final BigDecimal TOTAL = new BigDecimal("123456789012345678901234567890.12345678");

    static final TableSchema<Order> SCHEMA = TableSchema.builder(Order.class)
        .newItemSupplier(Order::new)
        .addAttribute(String.class, a -> a.name("customer")
            .getter(o -> o.customer).setter((o, v) -> o.customer = v).tags(primaryPartitionKey()))
        .addAttribute(Integer.class, a -> a.name("number")
            .getter(o -> o.number).setter((o, v) -> o.number = v)
            .tags(primarySortKey(), secondarySortKey("by-state")))
        .addAttribute(String.class, a -> a.name("state")
            .getter(o -> o.state).setter((o, v) -> o.state = v)
            .tags(secondaryPartitionKey("by-state")))
        .addAttribute(BigDecimal.class, a -> a.name("total")
            .getter(o -> o.total).setter((o, v) -> o.total = v))
        .addAttribute(Integer.class, a -> a.name("version")
            .getter(o -> o.version).setter((o, v) -> o.version = v)
            .tags(AttributeTags.versionAttribute()))
        .build();

    final DynamoDbClient client;
    final DynamoDbEnhancedClient db;
    final DynamoDbTable<Order> orders;

    Shop(DynamoDbClient client, String table) {
        this.client = client;
        db = DynamoDbEnhancedClient.builder().dynamoDbClient(client).build();
        orders = db.table(table, SCHEMA);
    }

    static void expect(Object got, Object wanted) {
        if (!wanted.equals(got)) {
            throw new AssertionError("got " + got + ", wanted " + wanted);
        }
    }

    static <T extends RuntimeException> T expectError(Class<T> type, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException error) {
            if (type.isInstance(error)) {
                return type.cast(error);
            }
            throw error;
        }
        throw new AssertionError("wanted " + type.getSimpleName());
    }

    static Key key(int number) {
        return Key.builder().partitionValue("ada").sortValue(number).build();
    }

    void fill() {
        orders.createTable(table -> table.globalSecondaryIndices(index -> index
            .indexName("by-state").projection(p -> p.projectionType(ProjectionType.ALL))));
        client.waiter().waitUntilTableExists(table -> table.tableName(orders.tableName()));
        for (int number = 1; number <= 5; number++) {
            Order order = new Order();
            order.customer = "ada";
            order.number = number;
            order.state = "open";
            order.total = TOTAL;
            orders.putItem(order);
        }
    }

    List<List<Integer>> openOrders() {
        QueryConditional open = QueryConditional.keyEqualTo(key -> key.partitionValue("open"));
        return orders.index("by-state").query(query -> query.queryConditional(open).limit(3))
            .stream().map(page -> page.items().stream().map(order -> order.number).toList())
            .toList();
    }

    Order shipped(int number) {
        Order order = orders.getItem(key(number));
        order.state = "shipped";
        return order;
    }

    void update(Order first, Order second) {
        db.transactWriteItems(t -> t.addUpdateItem(orders, first).addUpdateItem(orders, second));
    }

    /** The version attribute turns each write into a conditional one. */
    void ship() {
        Order stale = shipped(1);
        expect(orders.updateItem(shipped(1)).version, 2);
        expectError(ConditionalCheckFailedException.class, () -> orders.updateItem(stale));

        var canceled = expectError(TransactionCanceledException.class, () -> update(shipped(2), stale));
        expect(canceled.cancellationReasons().stream().map(CancellationReason::code).toList(),
            List.of("None", "ConditionalCheckFailed"));
        update(shipped(3), shipped(4));
    }

    void readTogether() {
        ReadBatch batch = ReadBatch.builder(Order.class).mappedTableResource(orders)
            .addGetItem(key(2)).addGetItem(key(99)).build();
        var found = db.batchGetItem(request -> request.addReadBatch(batch)).resultsForTable(orders);
        expect(found.stream().map(order -> order.total).toList(), List.of(TOTAL));

        var pair = db.transactGetItems(t -> t.addGetItem(orders, key(2)).addGetItem(orders, key(3)));
        expect(pair.stream().map(each -> each.getItem(orders).state).toList(),
            List.of("open", "shipped"));
    }

    public static void main(String[] arguments) {
        try (DynamoDbClient client = DynamoDbClient.builder()
                .endpointOverride(URI.create(arguments[0]))
                .region(Region.US_EAST_1)
                .credentialsProvider(() -> AwsBasicCredentials.create("local", "local"))
                .build()) {
            Shop shop = new Shop(client, arguments[1]);
            shop.fill();
            expect(shop.openOrders(), List.of(List.of(1, 2, 3), List.of(4, 5)));
            shop.ship();
            expect(shop.openOrders(), List.of(List.of(2, 5)));
            shop.readTogether();
            shop.orders.deleteTable();
            client.waiter().waitUntilTableNotExists(table -> table.tableName(arguments[1]));
        }
    }
}
