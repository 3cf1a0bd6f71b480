project('small', 'cuda')
executable('app', 'main.cu', 'plain.cu', include_directories: 'include')
