package jobs

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/internal/classify"
)

// The memory that remembered readings take is about the product of these, at most.
const (
	maxReadings    = 128
	maxReadingSize = 16 << 10
)

// A reading is what the scripted model makes of a prompt, whoever sent it. It must not be changed.
type reading struct {
	request classify.Request
	sum     string
}

// recentReadings spares a repeated prompt the many patterns that its words are matched with.
var recentReadings, _ = lru.New[string, reading](maxReadings) // fails only for a size below 1

func readingOf(prompt string) reading {
	if len(prompt) > maxReadingSize {
		return read(prompt)
	}
	r, known := recentReadings.Get(prompt)
	if !known {
		prompt = strings.Clone(prompt) // lets go of the request's body
		if r = read(prompt); len(prompt)+r.size() <= maxReadingSize {
			recentReadings.Add(prompt, r)
		}
	}
	return r
}

func read(prompt string) reading {
	request := classify.ReadRequest(prompt)
	if len(request.Code) == 1 && strings.ContainsAny(request.Code[0], "_='\"\n") || len(request.Code) > 1 {
		return reading{request: request} // no sum holds such code, and code comes first
	}
	sum := arithmetic(request.Text)
	// In "what is sqrt(16) + 1", the call is only a part of the sum.
	if sum != "" && len(request.Code) == 1 && strings.Contains(sum, request.Code[0]) {
		request.Code = nil
	}
	return reading{request, sum}
}

func (r reading) size() int {
	const perText = 16
	size := len(r.request.Text) + len(r.sum)
	for _, texts := range [][]string{r.request.Code, r.request.Commands} {
		for _, text := range texts {
			size += perText + len(text)
		}
	}
	return size
}
