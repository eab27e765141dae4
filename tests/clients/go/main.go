// A client of stator on the AWS SDK for Go v2. Usage: go-client ENDPOINT TABLE
//
// It exits with an error at the first answer that it does not expect.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"reflect"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/logging"
)

type order struct {
	Customer string
	Number   int
	State    string   `dynamodbav:",omitempty"`
	Labels   []string `dynamodbav:",stringset"`
	Receipt  []byte
	Lines    map[string][]float64
	Gift     bool
	Note     *string
}

type shop struct {
	db    *dynamodb.Client
	table *string
}

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func expect(what string, got, wanted any) {
	if !reflect.DeepEqual(got, wanted) {
		log.Fatalf("%s: got %+v, wanted %+v", what, got, wanted)
	}
}

// Only odd orders have a state, so the index on it is sparse.
func newOrder(number int) order {
	return order{
		Customer: "ada",
		Number:   number,
		State:    []string{"", "open"}[number%2],
		Labels:   []string{"é"},
		Receipt:  []byte{0, 255},
		Lines:    map[string][]float64{"tea": {1.5, -2}},
	}
}

func key(number int) map[string]types.AttributeValue {
	return must(attributevalue.MarshalMap(map[string]any{"Customer": "ada", "Number": number}))
}

func decode(item map[string]types.AttributeValue) (decoded order) {
	must(0, attributevalue.UnmarshalMap(item, &decoded))
	return decoded
}

func byNumberWithin(partition string) []types.KeySchemaElement {
	return []types.KeySchemaElement{
		{AttributeName: &partition, KeyType: types.KeyTypeHash},
		{AttributeName: aws.String("Number"), KeyType: types.KeyTypeRange},
	}
}

func (s shop) create() {
	must(s.db.CreateTable(ctx, &dynamodb.CreateTableInput{
		TableName:   s.table,
		BillingMode: types.BillingModePayPerRequest,
		KeySchema:   byNumberWithin("Customer"),
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: aws.String("Customer"), AttributeType: types.ScalarAttributeTypeS},
			{AttributeName: aws.String("Number"), AttributeType: types.ScalarAttributeTypeN},
			{AttributeName: aws.String("State"), AttributeType: types.ScalarAttributeTypeS},
		},
		GlobalSecondaryIndexes: []types.GlobalSecondaryIndex{{
			IndexName:  aws.String("by-state"),
			KeySchema:  byNumberWithin("State"),
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeKeysOnly},
		}},
	}))
	describe := &dynamodb.DescribeTableInput{TableName: s.table}
	must(0, dynamodb.NewTableExistsWaiter(s.db).Wait(ctx, describe, time.Minute))
}

func (s shop) writeAndRead() {
	var puts []types.WriteRequest
	for number := 1; number <= 10; number++ {
		item := must(attributevalue.MarshalMap(newOrder(number)))
		puts = append(puts, types.WriteRequest{PutRequest: &types.PutRequest{Item: item}})
	}
	batch := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{*s.table: puts}}
	expect("unprocessed items", len(must(s.db.BatchWriteItem(ctx, batch)).UnprocessedItems), 0)

	got := must(s.db.GetItem(ctx, &dynamodb.GetItemInput{TableName: s.table, Key: key(3)}))
	expect("stored order", decode(got.Item), newOrder(3))
}

func (s shop) openOrders() (pages [][]int) {
	condition := expression.Key("State").Equal(expression.Value("open"))
	built := must(expression.NewBuilder().WithKeyCondition(condition).Build())
	paginator := dynamodb.NewQueryPaginator(s.db, &dynamodb.QueryInput{
		TableName:                 s.table,
		IndexName:                 aws.String("by-state"),
		KeyConditionExpression:    built.KeyCondition(),
		ExpressionAttributeNames:  built.Names(),
		ExpressionAttributeValues: built.Values(),
		Limit:                     aws.Int32(3),
	})
	for paginator.HasMorePages() {
		numbers := []int{}
		for _, item := range must(paginator.NextPage(ctx)).Items {
			numbers = append(numbers, decode(item).Number)
		}
		pages = append(pages, numbers)
	}
	return pages
}

// ship ships all of the orders, or none unless all are open.
func (s shop) ship(token string, numbers ...int) error {
	state := expression.Name("State")
	built := must(expression.NewBuilder().
		WithCondition(state.Equal(expression.Value("open"))).
		WithUpdate(expression.Set(state, expression.Value("shipped"))).
		Build())
	input := &dynamodb.TransactWriteItemsInput{ClientRequestToken: aws.String(*s.table + token)}
	for _, number := range numbers {
		input.TransactItems = append(input.TransactItems, types.TransactWriteItem{Update: &types.Update{
			TableName:                           s.table,
			Key:                                 key(number),
			UpdateExpression:                    built.Update(),
			ConditionExpression:                 built.Condition(),
			ExpressionAttributeNames:            built.Names(),
			ExpressionAttributeValues:           built.Values(),
			ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
		}})
	}
	_, err := s.db.TransactWriteItems(ctx, input)
	return err
}

func (s shop) transact() {
	// Go writes a map's members in a new order each time, yet these are all one request.
	for range 20 {
		must(0, s.ship("a", 1, 3))
	}
	var mismatch *types.IdempotentParameterMismatchException
	expect("a reused token is refused", errors.As(s.ship("a", 5), &mismatch), true)

	var canceled *types.TransactionCanceledException
	expect("order 2 cancels", errors.As(s.ship("b", 5, 2), &canceled), true)
	expect("first reason", *canceled.CancellationReasons[0].Code, "None")
	expect("second reason", *canceled.CancellationReasons[1].Code, "ConditionalCheckFailed")
	expect("the item that failed", decode(canceled.CancellationReasons[1].Item), newOrder(2))
}

func (s shop) drop() {
	must(s.db.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: s.table}))
	describe := &dynamodb.DescribeTableInput{TableName: s.table}
	must(0, dynamodb.NewTableNotExistsWaiter(s.db).Wait(ctx, describe, time.Minute))
}

func main() {
	s := shop{table: &os.Args[2], db: dynamodb.New(dynamodb.Options{
		BaseEndpoint: &os.Args[1],
		Region:       "us-east-1",
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "local", SecretAccessKey: "local"}, nil
		}),
		// The SDK only logs a missing or wrong checksum.
		Logger: logging.NewStandardLogger(os.Stderr),
	})}
	s.create()
	s.writeAndRead()
	expect("open orders", s.openOrders(), [][]int{{1, 3, 5}, {7, 9}})
	s.transact()
	expect("open orders after shipping", s.openOrders(), [][]int{{5, 7, 9}, {}})
	s.drop()
}
