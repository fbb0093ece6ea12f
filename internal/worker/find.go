package worker

import (
	"errors"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/internal/classify"
)

// Most of a request's values, such as its headers, are short and have come before.
// The memory that spares them a job is at most the product of these.
const (
	maxPlainValues = 2048
	maxPlainValue  = 256
)

// plainValues are known to hold no code.
var plainValues, _ = lru.New[string, struct{}](maxPlainValues) // fails only for a size below 1

var findCode = NewJob("find code", func(texts []string) []bool {
	isCode := make([]bool, len(texts))
	for i, text := range texts {
		isCode[i] = classify.LooksLikeCode(text)
	}
	return isCode
}, func(texts []string, isCode *[]bool) error {
	if len(*isCode) != len(texts) {
		return errors.New("the answers are not as many as the texts")
	}
	return nil
})

func (e *examiner) FindCode(texts []string) (found, unread []int) {
	var places []int
	var unknown []string
	for i, text := range texts {
		if _, plain := plainValues.Get(text); !plain {
			places, unknown = append(places, i), append(unknown, text)
		}
	}
	if len(unknown) == 0 {
		return nil, nil
	}
	isCode, err := findCode.Run(e.Client, unknown)
	if _, lost := errors.AsType[*Loss](err); lost && !Blamed(err) {
		isCode, err = findCode.Run(e.Client, unknown)
	}
	if err != nil {
		return nil, places
	}
	for i, code := range isCode {
		if code {
			found = append(found, places[i])
		} else if len(unknown[i]) <= maxPlainValue {
			plainValues.Add(strings.Clone(unknown[i]), struct{}{})
		}
	}
	return found, nil
}
