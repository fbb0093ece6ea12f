package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxPlantedTokens = 16
	// Any request that holds a token alerts, so ordinary text must not.
	minTokenLength = 16
	maxTokenLength = 1024
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w{0,127}$`)
	tokenText    = regexp.MustCompile(`^[!-~]*$`)
)

// plantedTokens reads NAME=VALUE items. Its errors give an item's number, since
// what looks like a name may be the start of a secret.
func plantedTokens(field *map[string]string) value {
	return value{placeholder: "NAME=VALUE...", isList: true, add: func(text string) error {
		if *field == nil {
			*field = map[string]string{}
		}
		if err := plant(*field, text); err != nil {
			return fmt.Errorf("item %d: %w", len(*field)+1, err)
		}
		return nil
	}}
}

func plant(tokens map[string]string, text string) error {
	name, token, found := strings.Cut(text, "=")
	switch {
	case !found || !variableName.MatchString(name):
		return errors.New("want NAME=VALUE, where NAME is an environment variable such as AWS_ACCESS_KEY_ID")
	case !tokenText.MatchString(token) || strings.Trim(token, `"'`) != token:
		return errors.New("want a VALUE of printable ASCII, without spaces or quotes around it")
	case len(token) < minTokenLength || len(token) > maxTokenLength:
		return fmt.Errorf("want a VALUE of %d to %d characters; a shorter one could match ordinary text", minTokenLength, maxTokenLength)
	case tokens[name] != "":
		return errors.New("an earlier item has the same NAME")
	case len(tokens) == maxPlantedTokens:
		return fmt.Errorf("want at most %d items", maxPlantedTokens)
	}
	tokens[name] = token
	return nil
}
