package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type object = map[string]any

type item struct{ V struct{ N string } }

type reply struct {
	Type                string `json:"__type"`
	Item                item
	Responses           []struct{ Item item }
	CancellationReasons []struct{ Code string }
}

func (i item) value() int64 {
	value, _ := strconv.ParseInt(i.V.N, 10, 64)
	return value
}

// The transport follows no proxy and no redirect, and never repeats a POST that it has sent.
var transport = &http.Transport{MaxIdleConnsPerHost: 64, ResponseHeaderTimeout: 30 * time.Second}

func post(endpoint, operation string, body object) (got reply, _ outcome) {
	text, _ := json.Marshal(body)
	message, err := http.NewRequest(http.MethodPost, endpoint, bytes.NewReader(text))
	if err != nil {
		log.Fatal(err)
	}
	message.Header.Set("Content-Type", "application/x-amz-json-1.0")
	message.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	message.Header.Set("X-Amz-Date", "20270101T000000Z")
	message.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=local/20270101/us-east-1/"+
		"dynamodb/aws4_request, SignedHeaders=host, Signature=0")
	response, err := transport.RoundTrip(message)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return got, noEffect
	}
	if err != nil {
		return got, unknown
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&got) != nil || response.StatusCode >= 500 {
		return got, unknown
	}
	return got, got.outcome()
}

func (r reply) outcome() outcome {
	for _, reason := range r.CancellationReasons {
		if reason.Code == "ConditionalCheckFailed" {
			return conditionFailed
		}
	}
	switch _, name, _ := strings.Cut(r.Type, "#"); name {
	case "":
		return applied
	case "ConditionalCheckFailedException":
		return conditionFailed
	case "TransactionCanceledException", "TransactionConflictException", "ThrottlingException":
		return noEffect
	}
	log.Fatalf("unexpected answer: %s", r.Type)
	return unknown
}

func number(value int64) object { return object{"N": strconv.FormatInt(value, 10)} }

// action is what the request does to one item: its kind in a transaction, and its members.
func (r request) action(table string, item int) (string, object) {
	key := object{"pk": object{"S": fmt.Sprint(r.group, "/", item)}}
	members, placeholders := object{"TableName": table, "Key": key}, object{}
	expected, conditional := r.expect[item]
	if conditional && expected == 0 {
		members["ConditionExpression"] = "attribute_not_exists(pk)"
	} else if conditional {
		members["ConditionExpression"] = "v = :old"
		placeholders[":old"] = number(expected)
	}
	kind := "Get"
	switch value, writes := r.writes[item]; {
	case writes && value == 0:
		kind = "Delete"
	case writes && value%2 == 0:
		kind, members["UpdateExpression"], placeholders[":new"] = "Update", "SET v = :new", number(value)
	case writes:
		kind, members["Item"] = "Put", object{"pk": key["pk"], "v": number(value)}
		delete(members, "Key")
	case conditional:
		kind = "ConditionCheck"
	}
	if len(placeholders) > 0 {
		members["ExpressionAttributeValues"] = placeholders
	}
	return kind, members
}

// encode makes a transaction of a request that touches several items.
func (r request) encode(table string) (string, object) {
	var actions []object
	for item := range groupSize {
		if kind, members := r.action(table, item); kind != "Get" || len(r.reads) > 1 {
			actions = append(actions, object{kind: members})
		}
	}
	switch {
	case len(r.reads) > 1:
		return "TransactGetItems", object{"TransactItems": actions}
	case len(r.reads) == 1:
		_, members := r.action(table, r.reads[0])
		members["ConsistentRead"] = true
		return "GetItem", members
	case len(actions) == 1:
		for kind, members := range actions[0] {
			return kind + "Item", members.(object)
		}
	}
	return "TransactWriteItems", object{"TransactItems": actions}
}

func (r request) send(endpoint, table string) answer {
	operation, body := r.encode(table)
	got, result := post(endpoint, operation, body)
	if len(r.reads) > 0 && result != applied {
		return answer{outcome: noEffect}
	}
	found := values{}
	for position, item := range r.reads {
		if len(r.reads) == 1 {
			found[item] = got.Item.value()
		} else {
			found[item] = got.Responses[position].Item.value()
		}
	}
	return answer{result, found}
}
