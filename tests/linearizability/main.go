// Records concurrent reads, conditional writes and transactions until its standard input ends, and
// checks with Porcupine that the history is linearizable and that a copy with a stale read is not.
//
//	sleep 10 | linearizability http://127.0.0.1:8000 http://127.0.0.1:8001
//
// The endpoints serve one database, and may stop and start meanwhile. It prints a line for each
// group of items that it moves on to, and last a line of JSON.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
)

const (
	clients = 8
	// Moving on keeps few unknown outcomes in a group. Each one doubles the checker's work.
	writesToAGroup = 200
	pause          = 100 * time.Millisecond
	patience       = 2 * time.Minute
)

var wholeGroup = []int{0, 1, 2}

type recorder struct {
	endpoints []string
	table     string
	began     time.Time
	values    atomic.Int64
	writes    atomic.Int64
	stopping  atomic.Bool
	lock      sync.Mutex
	history   []porcupine.Operation
}

func (r *recorder) perform(asked request) answer {
	operation := porcupine.Operation{Input: asked, Call: int64(time.Since(r.began))}
	got := asked.send(r.endpoints[rand.N(len(r.endpoints))], r.table)
	operation.Output, operation.Return = got, int64(time.Since(r.began))
	if got.outcome == unknown {
		operation.Return = math.MaxInt64
	}
	if got.outcome != noEffect {
		r.lock.Lock()
		r.history = append(r.history, operation)
		r.lock.Unlock()
	}
	if got.outcome == unknown || got.outcome == noEffect {
		time.Sleep(pause)
	}
	return got
}

// choose bases conditions on what the client last saw, so that many hold and many do not.
func (r *recorder) choose(seen values) request {
	order := rand.Perm(groupSize)
	a, b, c := order[0], order[1], order[2]
	fresh := r.values.Add(1)
	choices := []request{
		{reads: []int{a}},
		{reads: wholeGroup},
		{reads: wholeGroup},
		{writes: values{a: fresh}},
		{expect: values{a: seen[a]}, writes: values{a: fresh}},
		{expect: values{a: seen[a]}, writes: values{a: 0}},
		{expect: values{a: seen[a]}, writes: values{b: fresh}}, // Open to write skew.
		{expect: values{a: seen[a]}, writes: values{a: fresh, b: fresh, c: 0}},
	}
	asked := choices[rand.N(len(choices))]
	asked.group = int(r.writes.Load() / writesToAGroup)
	return asked
}

func (r *recorder) runClient() {
	for seen := (values{}); !r.stopping.Load(); {
		asked := r.choose(seen)
		got := r.perform(asked)
		maps.Copy(seen, got.found)
		if got.outcome == applied {
			maps.Copy(seen, asked.writes)
		}
		if len(asked.writes) > 0 && got.outcome != noEffect {
			if count := r.writes.Add(1); count%writesToAGroup == 0 {
				fmt.Println("group", count/writesToAGroup)
			}
		}
	}
}

func (r *recorder) record() {
	var running sync.WaitGroup
	for range clients {
		running.Go(r.runClient)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	r.stopping.Store(true)
	running.Wait()
	// A last look at every group finds writes that were lost after the clients had moved on.
	for group := range len(byGroup(r.history)) {
		for start := time.Now(); r.perform(request{group: group, reads: wholeGroup}).outcome != applied; {
			if time.Since(start) > patience {
				log.Fatal("no endpoint answers")
			}
		}
	}
}

func (r *recorder) createTable() {
	_, result := post(r.endpoints[0], "CreateTable", object{
		"TableName":            r.table,
		"BillingMode":          "PAY_PER_REQUEST",
		"KeySchema":            []object{{"AttributeName": "pk", "KeyType": "HASH"}},
		"AttributeDefinitions": []object{{"AttributeName": "pk", "AttributeType": "S"}},
	})
	if result != applied {
		log.Fatal("cannot create a table at ", r.endpoints[0])
	}
}

func judge(history []porcupine.Operation) object {
	counts := map[outcome]int{}
	for _, operation := range history {
		counts[operation.Output.(answer).outcome]++
	}
	verdict := object{
		"applied": counts[applied], "condition_failed": counts[conditionFailed], "unknown": counts[unknown],
		"recorded": porcupine.CheckOperationsTimeout(model, history, patience),
	}
	groups := byGroup(history)
	if broken := slices.IndexFunc(groups, makeStale); broken >= 0 {
		verdict["broken"] = porcupine.CheckOperationsTimeout(model, groups[broken], patience)
	}
	return verdict
}

func main() {
	endpoints := os.Args[1:]
	if len(endpoints) == 0 || slices.ContainsFunc(endpoints, func(endpoint string) bool {
		parsed, err := url.Parse(endpoint)
		return err != nil || !(parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
	}) {
		log.Fatal("usage: linearizability LOOPBACK_URL...")
	}
	r := recorder{endpoints: endpoints, table: fmt.Sprint("history-", rand.Uint64()), began: time.Now()}
	r.createTable()
	r.record()
	verdict := judge(r.history)
	_ = json.NewEncoder(os.Stdout).Encode(verdict)
	if verdict["recorded"] != porcupine.Ok || verdict["broken"] != porcupine.Illegal {
		os.Exit(1)
	}
}
