package smolagents

import (
	"fmt"
	"time"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/pyjson"
)

const (
	heartbeatInterval = 15 * time.Second
	// maxRepeatedBytes bounds the interim events of a call stream, each of which repeats the whole chat.
	maxRepeatedBytes = 8 << 20
)

// A protocol is one of the two ways in which Gradio spells a session's events.
type protocol interface {
	Done() <-chan struct{}
	Flush()

	started(c call)
	// yielded reports that the history has grown to n messages. An n past its end is the generator's last, unchanged value.
	yielded(c call, n int)
	completed(c call)
	heartbeat()
	closed()
	unknownSession()
}

// stream sends a session's calls, waiting for one if there is none, and ends when none is left.
func (g *gradio) stream(c *fastapi.Context, hash string, speak func(*fastapi.Stream) protocol) *fastapi.Response {
	key := keyOf(c.Exchange.Visitor(), hash)
	return fastapi.EventStream(func(stream *fastapi.Stream) {
		p := speak(stream)
		for first, sent := true, false; ; first = false {
			calls, arrived, known := g.sessions.take(key)
			if first { // the event is committed with the first thing sent
				g.noteTokens(c.Exchange, calls)
			}
			switch {
			case len(calls) > 0:
				if sent = play(p, calls); !sent {
					return
				}
			case sent:
				p.closed()
				return
			case !known:
				p.unknownSession()
				stream.Abort()
			case !await(p, arrived):
				return
			}
		}
	})
}

// noteTokens puts on a stream's event the honeytokens that the agent's steps are about to show.
func (g *gradio) noteTokens(x *capture.Exchange, calls []call) {
	for _, c := range calls {
		for _, step := range c.history[c.first:] {
			if tokens := g.env.Sandbox.Tokens.Find(step.compact); len(tokens) > 0 {
				x.Leave(capture.Trace{Tokens: tokens, Run: capture.Run{Intents: []string{taxonomy.CredentialTheft}}})
			}
		}
	}
}

// play sends each event when it is due. It reports false if the stream ends first.
func play(p protocol, calls []call) bool {
	for _, c := range calls {
		p.started(c)
		due := c.started
		for i := c.first; i < len(c.history); i++ {
			due = due.Add(c.history[i].wait)
			if wait := time.Until(due); wait > 0 && !await(p, time.After(wait)) {
				return false
			}
			p.yielded(c, i+1)
		}
		if len(c.history) > 0 {
			p.yielded(c, len(c.history)+1)
		}
		p.completed(c)
	}
	return true
}

// await sends heartbeats until the signal comes. It reports false if the stream ends first.
func await[T any](p protocol, signal <-chan T) bool {
	p.Flush()
	for {
		select {
		case <-signal:
			return true
		case <-time.After(heartbeatInterval):
			p.heartbeat()
		case <-p.Done():
			return false
		}
	}
}

// queueProtocol is that of queue/data: a history in full at first, and then as differences.
type queueProtocol struct{ *fastapi.Stream }

func (p queueProtocol) send(msg string, id any, fields ...any) {
	// It cannot fail: whatever came from the visitor is encoded already.
	event, _ := pyjson.Compact(append(pyjson.Obj("msg", msg, "event_id", id), pyjson.Obj(fields...)...))
	p.Send(event)
}

func (p queueProtocol) started(c call) {
	// The real estimate is a mean of earlier calls, so it is near the truth and no more.
	eta := seconds(fastapi.Jitter(c.waited(len(c.history))))
	p.send("estimation", c.id, "rank", 0, "queue_size", 1, "rank_eta", eta)
	p.send("process_starts", c.id, "eta", eta)
}

func (p queueProtocol) yielded(c call, n int) {
	data, took := "[[]]", time.Duration(0)
	if n == c.first+1 {
		data = c.outputsAt(n).compact
	} else if n <= len(c.history) {
		data, took = fmt.Sprintf(`[[["add",[%d],%s]]]`, n-1, c.history[n-1].compact), c.history[n-1].wait
	}
	average := seconds(c.waited(min(n, len(c.history)))) / float64(n-c.first)
	p.send("process_generating", c.id, "output", functionOutput(pyjson.Raw(data), true, seconds(took), average), "success", true, "time_limit", nil)
}

func (p queueProtocol) completed(c call) {
	n := len(c.history)
	data := c.outputsAt(n).compact
	if data == "" {
		p.send("process_completed", c.id, "output", pyjson.Obj("error", nil), "success", false, "title", "Error")
		return
	}
	average := seconds(c.waited(n)) / float64(n-c.first+2)
	p.send("process_completed", c.id, "output", functionOutput(pyjson.Raw(data), false, seconds(0), average), "success", true, "title", nil)
}

func (p queueProtocol) heartbeat() { p.send("heartbeat", nil) }

func (p queueProtocol) closed() { p.send("close_stream", nil) }

func (p queueProtocol) unknownSession() {
	p.send("unexpected_error", nil, "message", "404: Session not found.", "success", false)
}

// callProtocol is that of call/NAME/ID: named events, each with the outputs in full.
type callProtocol struct {
	*fastapi.Stream
	repeated int
}

func (*callProtocol) started(call) {}

func (p *callProtocol) yielded(c call, n int) {
	if p.repeated < maxRepeatedBytes {
		data := c.outputsAt(min(n, len(c.history))).spaced
		p.repeated += len(data)
		p.SendNamed("generating", []byte(data))
	}
}

func (p *callProtocol) completed(c call) {
	if data := c.outputsAt(len(c.history)).spaced; data != "" {
		p.SendNamed("complete", []byte(data))
	} else {
		p.SendNamed("error", []byte("null"))
	}
}

func (p *callProtocol) heartbeat() { p.SendNamed("heartbeat", []byte("null")) }

func (*callProtocol) closed() {}

func (p *callProtocol) unknownSession() { p.SendNamed("error", []byte(`"404: Session not found."`)) }

// heartbeat is held open by clients for as long as their session lasts.
func heartbeat(*fastapi.Context) *fastapi.Response {
	return fastapi.EventStream(func(stream *fastapi.Stream) {
		for {
			stream.Send([]byte("ALIVE"))
			select {
			case <-time.After(heartbeatInterval):
			case <-stream.Done():
				return
			}
		}
	})
}
