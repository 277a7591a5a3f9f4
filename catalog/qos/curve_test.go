package qos

import (
	"math"
	"reflect"
	"testing"

	"aurora-sql/internal/base/sqlerr"
)

func TestACurveIsLinearBetweenItsPointsAndLevelBeyondThem(t *testing.T) {
	var spec Spec
	if err := spec.Set("qos_loss", "100:1, 20:0.2"); err != nil {
		t.Fatal(err)
	}
	for x, want := range map[float64]float64{0: 0.2, 60: 0.6, 200: 1} {
		if got := spec.Loss.At(x); math.Abs(got-want) > 1e-9 {
			t.Errorf("the utility at %v is %v, want %v", x, got, want)
		}
	}
}

func TestOptionsAreReadBackAsTheyWereSet(t *testing.T) {
	var first, second Spec
	for option, text := range examples {
		if err := first.Set(option, text); err != nil {
			t.Fatal(err)
		}
	}
	for _, option := range first.Options() {
		if err := second.Set(option[0], option[1]); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(first, second) {
		t.Errorf("%+v came back as %+v", first, second)
	}
}

func TestAWorseServiceCannotBeWorthMore(t *testing.T) {
	var spec Spec
	if err := spec.Set("qos_latency", "0 ms:0, 1 s:1"); !sqlerr.Is(err, sqlerr.InvalidParameterValue) {
		t.Errorf("got %v, want a refusal", err)
	}
}
