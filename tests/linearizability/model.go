package main

import "github.com/anishathalye/porcupine"

// Items come in groups, and an operation stays within one, so each group is checked by itself.
const groupSize = 3

// values maps some of a group's items to their numbers. Zero is no item. No other is written twice.
type values map[int]int64

type state [groupSize]int64

// request is any operation: it reads items, or it writes some if others are as it expects.
type request struct {
	group  int
	reads  []int
	expect values
	writes values
}

type outcome int

const (
	applied outcome = iota
	conditionFailed
	unknown  // It may have applied, or may yet.
	noEffect // It is left out of the history.
)

type answer struct {
	outcome outcome
	found   values
}

func (s state) holds(wanted values) bool {
	for item, value := range wanted {
		if s[item] != value {
			return false
		}
	}
	return true
}

// An unknown write never returns, so one that did not apply fits after all the others.
func step(before, input, output any) (bool, any) {
	s, asked, got := before.(state), input.(request), output.(answer)
	if !s.holds(asked.expect) {
		return got.outcome != applied, s
	}
	legal := got.outcome != conditionFailed && s.holds(got.found)
	for item, value := range asked.writes {
		s[item] = value
	}
	return legal, s
}

func byGroup(history []porcupine.Operation) (groups [][]porcupine.Operation) {
	for _, operation := range history {
		group := operation.Input.(request).group
		for len(groups) <= group {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], operation)
	}
	return groups
}

var model = porcupine.Model{Partition: byGroup, Init: func() any { return state{} }, Step: step}

// makeStale has one read of a group's history return a value that had been overwritten before the
// read began. It reports whether there was such a read.
func makeStale(group []porcupine.Operation) bool {
	var older, newer *porcupine.Operation
	for i := range group {
		operation := &group[i]
		got := operation.Output.(answer)
		writes := got.outcome == applied && operation.Input.(request).writes[0] != 0
		_, reads := got.found[0]
		switch {
		case writes && older == nil:
			older = operation
		case writes && newer == nil && operation.Call > older.Return:
			newer = operation
		case reads && newer != nil && operation.Call > newer.Return:
			operation.Output = answer{applied, values{0: older.Input.(request).writes[0]}}
			return true
		}
	}
	return false
}
