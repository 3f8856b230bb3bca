"""One grid. `board` says what it shows, and `layers` draws that at any size."""
