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
	"antlion/internal/classify/audit"
	"antlion/internal/text/inert"
	"antlion/internal/text/textfile"
	"antlion/internal/view"
	"antlion/internal/worker"
)

func newClassifyCommand() *cobra.Command {
	var c classifyRun
	cmd := &cobra.Command{
		Use:   "classify [PATH... | -]",
		Short: "Say whether code or a message is an exploit, without running it",
		Long: `Classify files, the code and text in folders, or standard input. Nothing is run
or stored. To audit a real install, give it a LiteLLM config.yaml or guardrail
list, or an export of Agenta's evaluator configurations: each piece of custom
code and each prompt template is judged on its own.

With --jsonl each input line is a JSON object with "text" and optionally "id",
and gets one JSON line in answer, which has "error" if the line was bad.

The exit status, with --jsonl too, is 2 if some input could not be read or
analysed, else 1 if there was an exploit, else 0.`,
		Example: `  antlion classify evaluator.py guardrails/
  antlion classify config.yaml evaluator-configs.json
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
			c.cmd, c.screen, c.workers = cmd, view.NewScreen(cmd.OutOrStdout()), worker.For(cmd.Context(), "classify")
			return c.run(paths)
		},
	}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print one JSON object for each file or entry")
	cmd.Flags().BoolVar(&c.jsonLines, "jsonl", false, `read lines of {"text": ..., "id": ...} and answer each`)
	return cmd
}

type classifyRun struct {
	asJSON, jsonLines bool
	cmd               *cobra.Command
	screen            *view.Screen
	workers           *worker.Client

	classified, exploits, entries, skipped, failed int
}

// A classifyResult is a line of JSON output. It has an analysis, an error, or both if a worker was lost.
type classifyResult struct {
	ID    json.RawMessage `json:"id,omitempty"`
	Path  string          `json:"path"`
	Line  int             `json:"line,omitempty"`
	Entry string          `json:"entry,omitempty"`
	Field string          `json:"field,omitempty"`
	*view.Analysed
	Error string `json:"error,omitempty"`
}

func resultFor(item audit.Item) classifyResult {
	return classifyResult{ID: item.ID, Path: item.Path, Line: item.Line, Entry: item.Owner, Field: item.Field}
}

func (c *classifyRun) run(paths []string) error {
	read := audit.Files
	if c.jsonLines {
		read = audit.JSONLines
	}
	for _, path := range paths {
		if err := c.classifyAll(read(path, c.cmd.InOrStdin())); err != nil {
			return err
		}
	}
	if c.classified+c.failed != 1 && !c.asJSON && !c.jsonLines {
		c.cmd.PrintErrf("%s in %s.\n", view.Count(c.exploits, "exploit"), c.checked())
	}
	if c.skipped > 0 {
		c.cmd.PrintErrf("Skipped %s: binary, installed packages or of another kind. Name one to check it.\n", view.Count(c.skipped, "path"))
	}
	switch {
	case c.failed > 0:
		return fmt.Errorf("%s could not be classified", view.Count(c.failed, "input"))
	case c.exploits > 0:
		return errFinding
	}
	return nil
}

func (c *classifyRun) checked() string {
	files := view.Count(c.classified-c.entries, "file")
	if c.entries == 0 {
		return files
	}
	entries := view.Count(c.entries, "configuration item")
	if c.entries == c.classified {
		return entries
	}
	return files + " and " + entries
}

func (c *classifyRun) classifyAll(items iter.Seq2[audit.Item, error]) error {
	for item, err := range items {
		switch {
		case errors.Is(err, audit.ErrSkipped):
			c.skipped++
			continue
		case errors.Is(err, audit.ErrNoCode):
			c.cmd.PrintErrln(inert.Line(item.Name() + ": " + err.Error()))
			continue
		case err != nil:
			err = c.reportFailure(item, err)
		default:
			err = c.classify(item)
		}
		// A program at the other end of a pipe may be waiting for each answer.
		if err := cmp.Or(err, c.screen.Flush()); err != nil {
			return err
		}
	}
	return nil
}

func (c *classifyRun) classify(item audit.Item) error {
	a, err := c.workers.Analyze(item.Text)
	if a.Version == 0 {
		return fmt.Errorf("classify %s: %w", inert.Line(item.Name()), err)
	}
	p, result := &capture.Payload{Hash: capture.HashOf(item.Text), Text: item.Text, Analysis: a}, resultFor(item)
	if err != nil {
		err = fmt.Errorf("judged by its words alone, after %w", err)
		c.cmd.PrintErrln("antlion:", inert.Line(item.Name()+": "+err.Error()))
	}
	if err != nil && a.Verdict != capture.Exploit { // ending a worker is no way to look harmless
		result.Error = err.Error()
		c.failed++
	} else if c.classified++; item.Field != "" {
		c.entries++
	}
	if p.Analysis.Verdict == capture.Exploit {
		c.exploits++
	}
	if c.asJSON || c.jsonLines {
		result.Analysed = new(view.NewAnalysed(p))
		return view.WriteJSON(c.screen, result)
	}
	firstLine := 1
	if item.Verbatim {
		firstLine = item.Line
	}
	c.screen.Classified(item.Name(), p, firstLine)
	return nil
}

func (c *classifyRun) reportFailure(item audit.Item, cause error) error {
	c.failed++
	c.cmd.PrintErrln("antlion:", inert.Line(item.Name()+": "+cause.Error()))
	if item.Line == 0 {
		return nil
	}
	result := resultFor(item)
	result.Error = cause.Error()
	return view.WriteJSON(c.screen, result)
}
