int read_part(void);

int read_middle(void) { return read_part(); }
