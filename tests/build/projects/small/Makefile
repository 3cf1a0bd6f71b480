NVCC = nvcc

app: main.o plain.o
	$(NVCC) $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -Iinclude -MD -MP -c $< -o $@

-include main.d plain.d
