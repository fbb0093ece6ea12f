package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"antlion/internal/query"
	"antlion/internal/sensor"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

const defaultLimit = 50

func queryHelp() string {
	var b strings.Builder
	b.WriteString(`A query is made of words, "phrases" and field:value terms, which must all match.
Combine them with OR, NOT (or a leading minus) and parentheses. The fields:
`)
	for _, f := range query.Fields() {
		fmt.Fprintf(&b, "\n  %-13s %s", f.Field+":", f.Help)
	}
	return b.String()
}

func completeQuery(_ *cobra.Command, _ []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	directive := cobra.ShellCompDirectiveNoFileComp
	if !strings.Contains(word, ":") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	var words []cobra.Completion
	for _, c := range sensor.QueryLanguage().Complete(word) {
		words = append(words, cobra.CompletionWithDesc(c.Word, c.Help))
	}
	return words, directive
}

// A searchFlags is what the commands that take a query have in common.
type searchFlags struct {
	asJSON bool
	limit  int
	text   string
	query  query.Node
	// order is which rows come first, if not the latest.
	order string
	// hint is printed when there are no rows yet, if an ordinary request would not make one.
	hint string
}

// command completes cmd with the flags and the completion of queries.
func (s *searchFlags) command(cmd *cobra.Command) *cobra.Command {
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().IntVarP(&s.limit, "limit", "n", defaultLimit, "list at most `N`; 0 lists all")
	cmd.ValidArgsFunction = completeQuery
	cmd.SetFlagErrorFunc(explainLeadingMinus)
	return cmd
}

func explainLeadingMinus(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("%w; to negate a term, write NOT before it, or put -- before the query", err)
	}
	return cmd.Root().FlagErrorFunc()(cmd, err)
}

// parse checks the arguments before anything is opened.
func (s *searchFlags) parse(_ *cobra.Command, args []string) (err error) {
	if s.limit < 0 {
		return fmt.Errorf("--limit is %d: give a positive number, or 0 for all", s.limit)
	}
	language := sensor.QueryLanguage()
	s.text = language.Join(args)
	s.query, err = language.Parse(s.text)
	return err
}

func asIs[Shape any](row Shape) Shape { return row }

// asFound is the row of a record that carries no override.
func asFound[Record any](_ *fetch.Overrides, _ context.Context, r *Record) (Record, error) {
	return *r, nil
}

// listing is the body of a command that prints a row for each record that find yields.
func listing[Record, Row, Shape any](
	s *searchFlags, find func(*search.Store, context.Context, query.Node, int) iter.Seq2[Record, error],
	row func(*fetch.Overrides, context.Context, *Record) (Row, error),
	shape func(*Row) Shape, table func(*view.Screen) *view.Table[*Row],
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
			ctx, parts, wanted := cmd.Context(), store.Parts(), s.limit
			if wanted > 0 {
				wanted = max(wanted, wanted+1) // one more tells whether the limit hid any
			}
			rows := withOverrides(ctx, parts.Triage, find(parts.Search, ctx, s.query, wanted), row)
			return printList(cmd, s, chooseRows(s.asJSON, screen, shape, table), rows)
		})
	}
}

// withOverrides turns records into rows, which say what triage has ruled.
func withOverrides[Record, Row any](
	ctx context.Context, rulings *triage.Store, records iter.Seq2[Record, error],
	rowOf func(*fetch.Overrides, context.Context, *Record) (Row, error),
) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		overrides := fetch.NewOverrides(rulings)
		for record, err := range records {
			var row Row
			if err == nil {
				row, err = rowOf(overrides, ctx, &record)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// printList prints rows up to the limit, and says on stderr if there were none, or more.
func printList[T any](cmd *cobra.Command, s *searchFlags, out view.Rows[*T], rows iter.Seq2[T, error]) error {
	listed, more := 0, false
	for row, err := range rows {
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		if more = listed == s.limit && s.limit > 0; more {
			break
		}
		if err := out.Add(&row); err != nil {
			return err
		}
		listed++
	}
	if err := out.Flush(); err != nil {
		return err
	}
	switch {
	case more && !cmd.Flags().Changed("limit"):
		cmd.PrintErrf("These are the %s %d %s; --limit 0 lists all.\n", cmp.Or(s.order, "latest"), listed, cmd.Name())
	case listed == 0 && s.query == nil:
		cmd.PrintErrln("No", cmd.Name(), "yet.", cmp.Or(s.hint, "'antlion serve' prints a curl line that makes one."))
	case listed == 0:
		cmd.PrintErrf("No %s match: %s\nTry fewer terms, or see 'antlion %[1]s --help'.\n", cmd.Name(), inert.Line(s.text))
	}
	return nil
}

type jsonRows[T, Shape any] struct {
	*view.Screen
	shape func(T) Shape
}

func (j jsonRows[T, Shape]) Add(item T) error { return view.WriteJSON(j, j.shape(item)) }

func chooseRows[T, Shape any](
	asJSON bool, screen *view.Screen, shape func(T) Shape, table func(*view.Screen) *view.Table[T],
) view.Rows[T] {
	if asJSON {
		return jsonRows[T, Shape]{screen, shape}
	}
	return table(screen)
}
