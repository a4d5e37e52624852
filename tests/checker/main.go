// Asks Porcupine whether the histories on standard input are those of first-in, first-out queues.
//
// A line is "QUEUE put|get ok|unknown BEGIN_NS END_NS NUMBER...": one unit of work of the queue's only putter
// or only getter. One whose outcome is unknown took effect whole or not at all, and did so before that client's
// next unit succeeded. Each queue starts and ends empty.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

const patience = 5 * time.Minute

type unit struct {
	verb    string // "put", "get" or "end".
	known   bool
	numbers []string
}

// The states that a queue can be in after the unit.
func step(state, input, _ interface{}) []interface{} {
	queue, work := state.([]string), input.(unit)
	var next []interface{}
	if !work.known {
		next = append(next, queue)
	}
	size := len(work.numbers)
	switch {
	case work.verb == "put":
		next = append(next, append(queue[:len(queue):len(queue)], work.numbers...))
	case work.verb == "get" && size <= len(queue) && reflect.DeepEqual(queue[:size], work.numbers):
		next = append(next, queue[size:])
	case work.verb == "end" && len(queue) == 0:
		next = append(next, queue)
	}
	return next
}

func nanoseconds(word string) int64 {
	value, err := strconv.ParseInt(word, 10, 64)
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readHistories() map[string][]porcupine.Operation {
	histories := map[string][]porcupine.Operation{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		if len(words) < 6 {
			log.Fatalf("not a unit of work: %q", lines.Text())
		}
		histories[words[0]] = append(histories[words[0]], porcupine.Operation{
			Input: unit{words[1], words[2] == "ok", words[5:]},
			Call:  nanoseconds(words[3]), Return: nanoseconds(words[4]),
		})
	}
	return histories
}

// Gives each unknown unit its deadline, and adds the check that nothing is left.
func complete(history []porcupine.Operation) []porcupine.Operation {
	var end int64
	for _, operation := range history {
		if operation.Return > end {
			end = operation.Return
		}
	}
	settled := map[string]int64{"put": end, "get": end}
	for i := len(history) - 1; i >= 0; i-- {
		if work := history[i].Input.(unit); work.known {
			settled[work.verb] = history[i].Return
		} else {
			history[i].Return = settled[work.verb]
		}
	}
	return append(history, porcupine.Operation{Input: unit{verb: "end", known: true}, Call: end + 1, Return: end + 2})
}

func main() {
	queue := porcupine.NondeterministicModel{
		Init:  func() []interface{} { return []interface{}{[]string{}} },
		Step:  step,
		Equal: func(left, right interface{}) bool { return reflect.DeepEqual(left, right) },
	}
	status := 0
	for name, history := range readHistories() {
		verdict := porcupine.CheckOperationsTimeout(queue.ToModel(), complete(history), patience)
		fmt.Println(name, len(history), "units of work:", verdict)
		if verdict != porcupine.Ok {
			status = 1
		}
	}
	os.Exit(status)
}
