package pgtest

import "testing"

func TestEachDatabaseIsEmptyAndEndsWithItsTest(t *testing.T) {
	var urls []string
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) {
			url := URL(t)
			urls = append(urls, url)
			if err := execute(url, "CREATE TABLE only_here ()"); err != nil {
				t.Fatal(err)
			}
		})
	}
	for _, url := range urls {
		if execute(url, "SELECT") == nil {
			t.Errorf("%s outlived its test", url)
		}
	}
}
