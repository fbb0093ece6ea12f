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
	"antlion/internal/store"
	"antlion/internal/store/search"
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
	// whence says how rows come about, if not by any request.
	whence string
}

func (s *searchFlags) addFlags(cmd *cobra.Command) {
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().IntVarP(&s.limit, "limit", "n", defaultLimit, "list at most `N`; 0 lists all")
	cmd.ValidArgsFunction = completeQuery
	cmd.SetFlagErrorFunc(explainLeadingMinus)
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

// A finder runs a command's search.
type finder[T any] func(*store.Parts, context.Context, query.Node, int) iter.Seq2[T, error]

// plain makes one of a method of [search.Store].
func plain[T any](find func(*search.Store, context.Context, query.Node, int) iter.Seq2[T, error]) finder[T] {
	return func(parts *store.Parts, ctx context.Context, q query.Node, limit int) iter.Seq2[T, error] {
		return find(parts.Search, ctx, q, limit)
	}
}

// listing is the body of a command that prints what find yields.
func listing[T, Shape any](s *searchFlags, shape func(*T) Shape, table func(*view.Screen) *view.Table[*T],
	find finder[T],
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
			return printList(cmd, s, chooseRows(s.asJSON, screen, shape, table), func(limit int) iter.Seq2[T, error] {
				return find(store.Parts(), cmd.Context(), s.query, limit)
			})
		})
	}
}

// shaped turns what find yields into the shapes that carry overrides.
func shaped[T, Shape any](find func(*search.Store, context.Context, query.Node, int) iter.Seq2[T, error],
	shape func(*fetch.Overrides, context.Context, *T) (Shape, error),
) finder[Shape] {
	return func(parts *store.Parts, ctx context.Context, q query.Node, limit int) iter.Seq2[Shape, error] {
		return func(yield func(Shape, error) bool) {
			overrides := fetch.NewOverrides(parts.Triage)
			for item, err := range find(parts.Search, ctx, q, limit) {
				var row Shape
				if err == nil {
					row, err = shape(overrides, ctx, &item)
				}
				if !yield(row, err) {
					return
				}
			}
		}
	}
}

func asIs[Shape any](row Shape) Shape { return row }

// printList prints up to the limit of what find yields, and says on stderr if
// there was nothing, or more.
func printList[T any](
	cmd *cobra.Command, s *searchFlags, out rowWriter[*T], find func(limit int) iter.Seq2[T, error],
) error {
	listed, more := 0, false
	wanted := s.limit
	if wanted > 0 {
		wanted = max(wanted, wanted+1) // one more tells whether the limit hid any
	}
	for item, err := range find(wanted) {
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		if more = listed == s.limit && s.limit > 0; more {
			break
		}
		if err := out.Add(&item); err != nil {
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
		cmd.PrintErrln("No", cmd.Name(), "yet.", cmp.Or(s.whence, "'antlion serve' prints a curl line that makes one."))
	case listed == 0:
		cmd.PrintErrf("No %s match: %s\nTry fewer terms, or see 'antlion %[1]s --help'.\n", cmd.Name(), inert.Line(s.text))
	}
	return nil
}

// A rowWriter is a table or a stream of JSON lines.
type rowWriter[T any] interface {
	Add(T) error
	Flush() error
}

type jsonRows[T, Shape any] struct {
	*view.Screen
	shape func(T) Shape
}

func (j jsonRows[T, Shape]) Add(item T) error { return view.WriteJSON(j, j.shape(item)) }

func printRows[T any](out rowWriter[T], items []T) error {
	for _, item := range items {
		if err := out.Add(item); err != nil {
			return err
		}
	}
	return out.Flush()
}

func chooseRows[T, Shape any](asJSON bool, screen *view.Screen, shape func(T) Shape, table func(*view.Screen) *view.Table[T]) rowWriter[T] {
	if asJSON {
		return jsonRows[T, Shape]{screen, shape}
	}
	return table(screen)
}
