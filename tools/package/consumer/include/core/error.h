// A user's header with the name of one of Idem's private ones.
#ifdef IDEM_API
#error "Idem was compiled with its parent project's header"
#endif
