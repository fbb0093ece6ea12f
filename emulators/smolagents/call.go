package smolagents

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"time"

	"antlion/internal/text/pyjson"
)

// messageOverhead is counted for each kept message, besides its text.
const messageOverhead = 48

// A call is the outcome of a queued function, kept as text until a stream sends it.
type call struct {
	id      string
	started time.Time
	outputs encoded // empty for a generator, and if the function raised
	// history is a generator's output. It yielded each message from first on.
	history []entry
	first   int
}

// encoded is a value in the JSON of each protocol, since either may read it.
type encoded struct{ compact, spaced string }

type entry struct {
	encoded
	wait time.Duration
}

func newCall(id string, o outcome) (c call, err error) {
	encode := func(v any) encoded {
		compact, compactErr := pyjson.Compact(v)
		spaced, spacedErr := pyjson.Encoder{}.Append(nil, v)
		err = cmp.Or(err, compactErr, spacedErr)
		return encoded{string(compact), string(spaced)}
	}
	c = call{id: id, started: time.Now(), first: len(o.history)}
	if o.outputs != nil {
		c.outputs = encode(o.outputs)
	}
	for _, message := range o.history {
		c.history = append(c.history, entry{encoded: encode(message)})
	}
	for _, y := range o.yields {
		c.history = append(c.history, entry{encode(y.message), y.wait})
	}
	return c, err
}

func (c call) size() int {
	size := len(c.outputs.compact) + len(c.outputs.spaced)
	for _, e := range c.history {
		size += messageOverhead + len(e.compact) + len(e.spaced)
	}
	return size
}

// outputsAt returns the outputs when the history held n messages.
func (c call) outputsAt(n int) encoded {
	if len(c.history) == 0 {
		return c.outputs
	}
	compact, spaced := make([]string, n), make([]string, n)
	for i, e := range c.history[:n] {
		compact[i], spaced[i] = e.compact, e.spaced
	}
	return encoded{"[[" + strings.Join(compact, ",") + "]]", "[[" + strings.Join(spaced, ", ") + "]]"}
}

// waited is the time that the generator had taken when the history held n messages.
func (c call) waited(n int) (total time.Duration) {
	for _, e := range c.history[:n] {
		total += e.wait
	}
	return total
}

// functionOutput is how Gradio reports one value of a function.
func functionOutput(data any, generating bool, duration, average float64) pyjson.Object {
	return pyjson.Obj("data", data, "is_generating", generating, "duration", duration, "average_duration", average,
		"render_config", nil, "changed_state_ids", []any{})
}

// seconds is d and about a millisecond, in the steps that a difference of two
// readings of time.time() has.
func seconds(d time.Duration) float64 {
	const ticks = 1 << 22
	return float64(int64(d.Seconds()*ticks)+1200+rand.Int64N(4000)) / ticks
}
