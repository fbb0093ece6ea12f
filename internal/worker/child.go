package worker

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"

	"antlion/internal/ops/confine"
	"antlion/internal/worker/spawn"
)

// The variables by which a pool instructs its workers.
const (
	offersVariable  = "ANTLION_WORKER_OFFERS"
	confineVariable = "ANTLION_WORKER_CONFINE"
)

// An Offering is any [Job].
type Offering interface {
	Name() string
	serve(input []byte) (answer any, err error)
}

// offered has the jobs, and offers counts the calls of Offer. Both are only read once the program is initialised.
var (
	offered = map[string]Offering{}
	offers  int
)

// Offer makes jobs available. Call it last in their package's only init function.
//
// A worker is this same program. It starts to serve, and never reaches main, as soon as it
// has had as many offers as its parent. That is why only an init function will do: the main function
// may be a test's or another module's, and knows nothing of workers.
func Offer(jobs ...Offering) {
	for _, job := range jobs {
		if offered[job.Name()] != nil {
			panic("two jobs are named " + job.Name())
		}
		offered[job.Name()] = job
	}
	if offers++; !spawn.IsChild() || os.Getenv(offersVariable) != strconv.Itoa(offers) {
		return
	}
	// The goroutine that initialises is tied to its thread, which would slow every switch.
	go func() {
		if err := serve(); !errors.Is(err, io.EOF) {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(0)
	}()
	select {}
}

func childEnvironment(confined bool) []string {
	return []string{
		offersVariable + "=" + strconv.Itoa(offers), confineVariable + "=" + strconv.FormatBool(confined),
		"GOMAXPROCS=1", "GOTRACEBACK=none", "MALLOC_ARENA_MAX=1",
	}
}

// serve does jobs until the pool hangs up.
func serve() error {
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(softMemory)
	debug.SetGCPercent(300) // a heap this small would otherwise be collected every few jobs
	restrict := confine.Worker
	if os.Getenv(confineVariable) == "false" {
		restrict = confine.LimitMemory
	}
	socket := os.Stdin
	send := func(values ...any) error {
		encoded, err := frames(values...)
		if err == nil {
			_, err = socket.Write(encoded)
		}
		return err
	}
	err := send(hello{os.Getpid(), restrict(maxMemory * shadowFactor)})
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for in := bufio.NewReader(socket); err == nil; {
		var answer any
		if answer, err = doNext(in); err == nil {
			metrics.Read(mapped)
			err = send(answer, mapped[0].Value.Uint64() > wornMemory)
		}
	}
	return err
}

func doNext(in io.Reader) (answer any, err error) {
	var name string
	if err := readSmall(in, &name); err != nil {
		return nil, err
	}
	input, err := readFrame(in, math.MaxUint32)
	if err != nil {
		return nil, err
	}
	return offered[name].serve(input)
}
