package main

import (
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"antlion/internal/store/access"
	"antlion/internal/view"
	"antlion/storage"
)

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens that open the console",
		Long:  "Manage the tokens that open the console and its API. A change holds at once, also\nfor a running sensor and for browsers that are signed in.",
		Example: `  antlion token create ada --role admin
  antlion token list
  antlion token revoke ada`,
	}
	cmd.AddCommand(newTokenCreateCommand(), newTokenListCommand(), newTokenRevokeCommand())
	return cmd
}

// tokenCommand completes cmd with --data, and runs it on that folder.
func tokenCommand(cmd *cobra.Command, run func(tokens *access.Store, args []string) error) *cobra.Command {
	addDataFlag(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return changeStore(cmd, func(store *storage.Store) error { return run(store.Parts().Access, args) })
	}
	return cmd
}

func oneTokenName(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one name, as in '%s'", cmd.Example[len("  "):])
	}
	return nil
}

func newTokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token and print it, once",
		Example: "  antlion token create ada --role admin",
		Args:    oneTokenName,
	}
	role := cmd.Flags().String("role", string(access.RoleRead),
		"`ROLE` of the token: admin (also triages), read, or feed (only the feeds)")
	return tokenCommand(cmd, func(store *access.Store, args []string) error {
		secret, err := store.CreateToken(cmd.Context(), args[0], access.Role(*role))
		if err != nil {
			return err
		}
		cmd.PrintErrf("Made the %s token %q. It is shown only now.\n", *role, args[0])
		if access.Role(*role) != access.RoleFeed {
			cmd.PrintErrln(`Paste it into the console's sign-in page, or send it as "Authorization: Bearer TOKEN".`)
		} else {
			cmd.PrintErrln("The console's Feeds page has the URLs that take it.")
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
		return err
	})
}

func newTokenListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens in force", Example: "  antlion token list --json", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	addDataFlag(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	list := func(store *storage.Store, _ *view.Screen) error {
		tokens, err := store.Parts().Access.Tokens(cmd.Context())
		switch {
		case err != nil:
			return err
		case len(tokens) == 0:
			cmd.PrintErrln("No tokens. 'antlion token create NAME' makes one.")
		case *asJSON:
			for _, t := range tokens {
				err = errors.Join(err, view.WriteJSON(cmd.OutOrStdout(), t))
			}
		default:
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tROLE\tCREATED")
			for _, t := range tokens {
				fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, t.Role, t.Created.Format(time.DateTime))
			}
			err = table.Flush()
		}
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return readStore(cmd, list) }
	return cmd
}

func newTokenRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NAME", Short: "End a token and its sessions", Example: "  antlion token revoke ada", Args: oneTokenName}
	return tokenCommand(cmd, func(store *access.Store, args []string) error {
		err := store.RevokeToken(cmd.Context(), args[0])
		if err == nil {
			cmd.PrintErrf("Revoked %q.\n", args[0])
		}
		return err
	})
}
