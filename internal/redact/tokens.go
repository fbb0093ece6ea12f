package redact

import (
	"hash/crc32"
	"strings"

	"antlion/internal/text/honeytoken"
)

// Every minted token ends in shortestTokenRun letters and digits or more, and fits in longestToken.
const shortestTokenRun, longestToken = honeytoken.ShortestRun, 200

// tokens finds an install's minted honeytokens.
type tokens struct {
	mint *honeytoken.Mint
	// issued finds those in the store even inside a word or in another case, which
	// the mint cannot. They are many, so it keeps only their last eight bytes and a sum.
	issued map[uint64]issuedToken
}

type issuedToken struct{ size, sum uint32 }

// looksMinted reports whether another install's token can be found as this one's are.
func looksMinted(token string) bool {
	for run := range runs(token, shortestTokenRun, isAlphanumeric) {
		if run.end == len(token) {
			return len(token) <= longestToken && isKey(token)
		}
	}
	return false
}

func (t *tokens) remember(token string) {
	lower := []byte(lowerASCII(token))
	var tail uint64
	for _, b := range lower {
		tail = tail<<8 | uint64(b)
	}
	t.issued[tail] = issuedToken{uint32(len(lower)), crc32.ChecksumIEEE(lower)}
}

func (t *tokens) find(text, lower string) (found []span) {
	for run := range runs(text, shortestTokenRun, isAlphanumeric) {
		// A window at a time, since the mint reports only so many tokens in one text.
		window := text[max(0, run.end-longestToken):run.end]
		for _, token := range t.mint.Find(window) {
			if strings.HasSuffix(window, token) {
				found = append(found, span{run.end - len(token), run.end})
			}
		}
		var tail uint64
		for end := run.start + 1; end <= run.end; end++ {
			tail = tail<<8 | uint64(lower[end-1])
			token, ok := t.issued[tail]
			if start := end - int(token.size); ok && start >= 0 && crc32.ChecksumIEEE([]byte(lower[start:end])) == token.sum {
				found = append(found, span{start, end})
			}
		}
	}
	return found
}
