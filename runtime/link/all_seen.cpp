// The plug-in adds this object to a link of which it could read every input.

extern "C" __attribute__((visibility("hidden"))) const char cuctor_all_seen = 1;
