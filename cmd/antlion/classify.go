package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/inert"
	"antlion/internal/textfile"
	"antlion/internal/view"
)

func newClassifyCommand() *cobra.Command {
	var c classifyRun
	cmd := &cobra.Command{
		Use:   "classify [PATH... | -]",
		Short: "Say whether code or a message is an exploit, without running it",
		Long: `Classify files, the text files in folders, or standard input. Nothing is run or stored.

With --jsonl each input line is a JSON object with "text" and optionally "id",
and gets one JSON line in answer, which has "error" if the line was bad.

The exit status, with --jsonl too, is 2 if some input could not be read, else 1
if there was an exploit, else 0.`,
		Example: `  antlion classify evaluator.py guardrails/
  echo 'import os; os.system("id")' | antlion classify --json
  antlion classify --jsonl samples.jsonl | jq -r '[.id, .verdict] | @tsv'`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
				return errors.New("name files or folders to classify, or - to type the text")
			} else if len(paths) == 0 {
				paths = []string{textfile.Stdin}
			}
			// There is nothing to finish, and a read of standard input cannot be cancelled.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			c.cmd, c.screen = cmd, view.NewScreen(cmd.OutOrStdout())
			return c.run(paths)
		},
	}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print one JSON object for each file")
	cmd.Flags().BoolVar(&c.jsonLines, "jsonl", false, `read lines of {"text": ..., "id": ...} and answer each`)
	return cmd
}

type classifyRun struct {
	asJSON, jsonLines bool
	cmd               *cobra.Command
	screen            *view.Screen

	classified, exploits, skipped, failed int
}

// A classifyResult is a line of JSON output. It has an analysis or an error.
type classifyResult struct {
	ID   json.RawMessage `json:"id,omitempty"`
	Path string          `json:"path"`
	Line int             `json:"line,omitempty"`
	*view.Analysed
	Error string `json:"error,omitempty"`
}

func (c *classifyRun) run(paths []string) error {
	read := textfile.Files
	if c.jsonLines {
		read = textfile.JSONLines
	}
	for _, path := range paths {
		if err := c.classifyAll(read(path, c.cmd.InOrStdin())); err != nil {
			return err
		}
	}
	if c.classified+c.failed != 1 && !c.asJSON && !c.jsonLines {
		c.cmd.PrintErrf("%s in %s.\n", view.Count(c.exploits, "exploit"), view.Count(c.classified, "file"))
	}
	if c.skipped > 0 {
		c.cmd.PrintErrf("Skipped %s.\n", view.Count(c.skipped, "binary file"))
	}
	switch {
	case c.failed > 0:
		return fmt.Errorf("%s could not be classified", view.Count(c.failed, "input"))
	case c.exploits > 0:
		return errFinding
	}
	return nil
}

func (c *classifyRun) classifyAll(entries iter.Seq2[textfile.Entry, error]) error {
	for entry, err := range entries {
		switch {
		case errors.Is(err, textfile.ErrBinary):
			c.skipped++
			continue
		case err != nil:
			err = c.reportFailure(entry, err)
		default:
			err = c.classify(entry)
		}
		// A program at the other end of a pipe may be waiting for each answer.
		if err := cmp.Or(err, c.screen.Flush()); err != nil {
			return err
		}
	}
	return nil
}

func (c *classifyRun) classify(entry textfile.Entry) error {
	p := &capture.Payload{Hash: capture.HashOf(entry.Text), Text: entry.Text, Analysis: classify.Analyze(entry.Text)}
	c.classified++
	if p.Analysis.Verdict == capture.Exploit {
		c.exploits++
	}
	if c.asJSON || c.jsonLines {
		return view.WriteJSON(c.screen, classifyResult{ID: entry.ID, Path: entry.Path, Line: entry.Line, Analysed: new(view.NewAnalysed(p))})
	}
	c.screen.Classified(entry.Name(), p)
	return nil
}

func (c *classifyRun) reportFailure(entry textfile.Entry, cause error) error {
	c.failed++
	c.cmd.PrintErrln("antlion:", inert.Line(entry.Name()+": "+cause.Error()))
	if entry.Line == 0 {
		return nil
	}
	return view.WriteJSON(c.screen, classifyResult{ID: entry.ID, Path: entry.Path, Line: entry.Line, Error: cause.Error()})
}
