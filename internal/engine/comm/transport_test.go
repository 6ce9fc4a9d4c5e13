package comm

import "testing"

func TestWithoutSmcudaKeepsOtherSettings(t *testing.T) {
	for given, want := range map[string]string{
		"": "^smcuda", "^openib,uct": "^openib,uct,smcuda", "^smcuda": "^smcuda", "self,vader": "self,vader",
		"self,smcuda": "self,smcuda",
	} {
		if got, note := withoutSmcuda(given); got != want || (note == smcudaWarning) != (given == "self,smcuda") {
			t.Errorf("%q became %q, with the note %q", given, got, note)
		}
	}
}
