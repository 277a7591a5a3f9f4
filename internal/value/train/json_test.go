package train

import (
	"encoding/json"
	"errors"
	"testing"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

func TestStoredValuesKeepTheirFieldNames(t *testing.T) {
	for want, value := range map[string]Value{
		`{"Type":{"oid":20,"mod":-1},"Int":7}`:                      Int(types.Int8, 7),
		`{"Type":{"oid":20,"mod":-1},"Null":true}`:                  Null(types.Int8.Type()),
		`{"Type":{"oid":25,"mod":-1},"Text":"YQ=="}`:                Text("a"),
		`{"Type":{"oid":701,"mod":-1},"Float":4607182418800017408}`: {Type: types.Float8.Type(), Float: 1},
		`{"Type":{"oid":1186,"mod":-1},"Interval":{"Micros":1,"Days":2,"Months":3}}`: {
			Type: types.Interval.Type(), Interval: datetime.Interval{Micros: 1, Days: 2, Months: 3},
		},
	} {
		var restored Value
		got, err := json.Marshal(value)
		if err = errors.Join(err, json.Unmarshal(got, &restored)); err != nil || string(got) != want || !restored.Identical(value) {
			t.Errorf("stored as %s and restored as %v (%v), want %s", got, restored, err, want)
		}
	}
}
