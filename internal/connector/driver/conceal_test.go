package driver_test

import (
	"errors"
	"fmt"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

func TestConceal(t *testing.T) {
	options := driver.Options{
		Declared: []driver.Option{{Name: "password", Type: driver.Password}, {Name: "tls_key", Type: driver.Password}, {Name: "user", Type: driver.Text}},
		Given:    map[string]string{"password": "pw", "user": "ann"},
		Secrets:  []string{"open-sesame", "open-sesame-again", ""},
	}
	for text, want := range map[string]string{
		`"pw" is wrong for ann`:      `"********" is wrong for ann`,
		"upward pwpw, pw":            "upward pwpw, ********",
		"xopen-sesame-again, éopen-": "x********, éopen-",
	} {
		got := sqlerr.From(options.Conceal(fmt.Errorf("in 1: %w", sqlerr.New(sqlerr.InvalidPassword, "%s", text).WithHint("%s", text))))
		if got.Message != "in 1: "+want || got.Hint != want || got.Code != sqlerr.InvalidPassword {
			t.Errorf("%s gave %+v", text, got)
		}
	}
	if plain := errors.New("nothing to hide"); !errors.Is(options.Conceal(plain), plain) || options.Conceal(nil) != nil {
		t.Error("an error without a password was replaced")
	}
}
