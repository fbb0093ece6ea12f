package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"antlion/internal/text/textfile"
)

// JSONLines yields the "text" and "id" of each line of a file or of stdin, as
// the lines arrive. Blank lines are passed over. A bad line comes with an error,
// and the rest follow.
func JSONLines(path string, stdin io.Reader) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		if err := yieldLines(path, stdin, yield); err != nil {
			yield(Item{Path: path}, textfile.Cause(err))
		}
	}
}

func yieldLines(path string, stdin io.Reader, yield func(Item, error) bool) error {
	f, err := textfile.Open(path, stdin)
	if err != nil {
		return err
	}
	defer f.Close()
	decoded, err := textfile.NewReader(f)
	if err != nil {
		return err
	}
	lines := lineReader{r: bufio.NewReader(decoded)}
	for number := 1; !lines.done; number++ {
		line, err := lines.next()
		if err != nil {
			return err
		}
		entry := Item{Path: path, Line: number}
		if len(line) > textfile.MaxSize {
			err = textfile.ErrTooLarge
		} else if line = bytes.Trim(line, " \t\ufeff"); len(line) > 0 { // files joined with cat keep their marks
			entry.ID, entry.Text, err = parseLine(line)
		} else {
			continue
		}
		if !yield(entry, err) {
			break
		}
	}
	return nil
}

// A lineReader splits at LF, CRLF or CR without looking ahead, which could block.
type lineReader struct {
	r             *bufio.Reader
	afterCR, done bool
}

// next returns a line, cut after textfile.MaxSize+1 bytes.
func (l *lineReader) next() ([]byte, error) {
	var line []byte
	for {
		b, err := l.r.ReadByte()
		if l.done = errors.Is(err, io.EOF); l.done {
			return line, nil
		} else if err != nil {
			return nil, err
		}
		endsCRLF := l.afterCR && b == '\n'
		l.afterCR = b == '\r'
		switch {
		case endsCRLF:
		case b == '\n' || b == '\r':
			return line, nil
		case len(line) <= textfile.MaxSize:
			line = append(line, b)
		}
	}
}

func parseLine(line []byte) (id []byte, text string, err error) {
	var fields struct {
		ID   json.RawMessage `json:"id"`
		Text json.RawMessage `json:"text"`
	}
	if line[0] != '{' {
		return nil, "", errors.New(`not a JSON object such as {"text": "..."}`)
	}
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, "", fmt.Errorf("not valid JSON, with one object on each line: %w", err)
	}
	if !bytes.HasPrefix(fields.Text, []byte(`"`)) {
		return fields.ID, "", errors.New(`"text" is missing or is not a string`)
	}
	err = json.Unmarshal(fields.Text, &text)
	return fields.ID, text, err
}
