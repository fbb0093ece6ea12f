package sandbox

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/capture"
)

// The memory that one persona's remembered answers take is at most the product of these.
const (
	maxAnswers    = 256
	maxAnswerSize = 16 << 10
)

type memo = lru.Cache[question, report[[]byte]]

type question struct {
	program string
	body    [sha256.Size]byte
}

func newMemo() *memo {
	m, _ := lru.New[question, report[[]byte]](maxAnswers) // fails only for a size below 1
	return m
}

// Answer is [Program.Run] for a program whose input follows from the request's
// body. The caller must not change the answer.
//
// A run that read no honeytoken, clock or chance, and found and left the files
// as in the image, is not repeated for a visitor whose files are so too.
func Answer[In any](p Program[In, []byte], s *Sandbox, x *capture.Exchange, in In) ([]byte, error) {
	q := question{p.Name(), sha256.Sum256(x.Body())}
	if r, ok := s.memo.Get(q); ok && s.disks.get(x.Visitor(), x.Time()) == nil {
		r.Outcome.leaveOn(x)
		return r.Output, nil
	}
	r, err := p.run(s, x, in)
	runSize, _ := measure(r.Outcome.Trace.Run)
	if r.Outcome.Repeatable && len(r.Output)+runSize <= maxAnswerSize && len(r.Outcome.Trace.Files) == 0 {
		s.memo.Add(q, r)
	}
	return r.Output, err
}
