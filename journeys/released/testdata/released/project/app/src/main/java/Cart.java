class Cart {
    int size() { return 0; }
}
