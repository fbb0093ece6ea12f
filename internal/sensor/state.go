package sensor

import (
	"context"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/capture"
	"antlion/storage"
)

// reportingState is a persona's state whose failures reach the operator. It
// ignores cancellation, so that a request being drained still gets its answer.
type reportingState struct {
	state  *storage.State
	failed func(error)
	// missing has the short keys that were looked for in vain, with the number of puts by then.
	// A scanner would otherwise cost a query for each unknown path, since a visitor may have added a route.
	missing *lru.Cache[[2]string, int64]
	puts    atomic.Int64
}

const maxMissing, maxMissingKey = 1024, 128

func newReportingState(state *storage.State, failed func(error)) *reportingState {
	missing, _ := lru.New[[2]string, int64](maxMissing) // fails only for a size below 1
	return &reportingState{state: state, failed: failed, missing: missing}
}

func (s *reportingState) Get(ctx context.Context, kind, key string) ([]byte, error) {
	puts := s.puts.Load()
	if then, ok := s.missing.Get([2]string{kind, key}); ok && then == puts {
		return nil, nil
	}
	if stored, err := s.admit(ctx, kind, key); !stored {
		if err == nil && len(key) <= maxMissingKey {
			s.missing.Add([2]string{kind, strings.Clone(key)}, puts)
		}
		return nil, err
	}
	value, err := s.state.Get(context.WithoutCancel(ctx), kind, key)
	return value, s.report(err)
}

func (s *reportingState) List(ctx context.Context, kind, prefix string) ([][]byte, error) {
	if stored, err := s.admit(ctx, kind, prefix); !stored {
		return nil, err
	}
	values, err := s.state.List(context.WithoutCancel(ctx), kind, prefix)
	return values, s.report(err)
}

func (s *reportingState) Put(ctx context.Context, kind, key, visitor string, value []byte) error {
	defer s.puts.Add(1)
	return s.report(s.state.Put(context.WithoutCancel(ctx), kind, key, visitor, value))
}

func (s *reportingState) Delete(ctx context.Context, kind, key string) error {
	return s.report(s.state.Delete(context.WithoutCancel(ctx), kind, key))
}

func (s *reportingState) report(err error) error {
	if err != nil {
		s.failed(err)
	}
	return err
}

// admit waits for room for what is about to be read, since a tiny request can ask for all that its visitor stored.
func (s *reportingState) admit(ctx context.Context, kind, prefix string) (stored bool, err error) {
	size, err := s.state.Size(context.WithoutCancel(ctx), kind, prefix)
	if err != nil || size == 0 {
		return false, s.report(err)
	}
	err = capture.Admit(ctx, size)
	return err == nil, err
}
