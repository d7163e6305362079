class Price {
    int net(int gross) { return gross > 0 ? gross - 1 : 0; }
    int unused() { return 0; }
}
