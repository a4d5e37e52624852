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

// A stretch of a list that only grows. The search keeps every state, so they share lists where they can.
type contents struct {
	list     *[]string
	from, to int
}

func (queue contents) numbers() []string { return (*queue.list)[queue.from:queue.to] }

func (queue contents) with(numbers []string) contents {
	if later := (*queue.list)[queue.to:]; len(later) == 0 {
		*queue.list = append(*queue.list, numbers...)
	} else if !startsWith(later, numbers) {
		own := append(append([]string{}, queue.numbers()...), numbers...)
		return contents{&own, 0, len(own)}
	}
	queue.to += len(numbers)
	return queue
}

func startsWith(list, start []string) bool {
	return len(start) <= len(list) && reflect.DeepEqual(list[:len(start)], start)
}

func equal(left, right interface{}) bool {
	one, other := left.(contents), right.(contents)
	return one == other || reflect.DeepEqual(one.numbers(), other.numbers())
}

// The states that a queue can be in after the unit.
func step(state, input, _ interface{}) []interface{} {
	queue, work := state.(contents), input.(unit)
	var next []interface{}
	if !work.known {
		next = append(next, queue)
	}
	switch {
	case work.verb == "put":
		next = append(next, queue.with(work.numbers))
	case work.verb == "get" && startsWith(queue.numbers(), work.numbers):
		next = append(next, contents{queue.list, queue.from + len(work.numbers), queue.to})
	case work.verb == "end" && queue.from == queue.to:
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

// Since the queue ends empty, an unknown put took effect if and only if a get saw some of it. Left open, each one
// that waits in a deep queue would double the states.
func decidePuts(history []porcupine.Operation) []porcupine.Operation {
	seen := map[string]bool{}
	for _, operation := range history {
		if work := operation.Input.(unit); work.verb == "get" {
			for _, number := range work.numbers {
				seen[number] = true
			}
		}
	}
	var decided []porcupine.Operation
	for _, operation := range history {
		work := operation.Input.(unit)
		if work.verb == "put" {
			for _, number := range work.numbers {
				work.known = work.known || seen[number]
			}
			if !work.known {
				continue
			}
			operation.Input = work
		}
		decided = append(decided, operation)
	}
	return decided
}

func main() {
	queue := porcupine.NondeterministicModel{
		Init:  func() []interface{} { return []interface{}{contents{list: &[]string{}}} },
		Step:  step,
		Equal: equal,
	}
	status := 0
	for name, history := range readHistories() {
		verdict := porcupine.CheckOperationsTimeout(queue.ToModel(), decidePuts(complete(history)), patience)
		fmt.Println(name, len(history), "units of work:", verdict)
		if verdict != porcupine.Ok {
			status = 1
		}
	}
	os.Exit(status)
}
