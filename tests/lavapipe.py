"""Runs compute shaders on Mesa's Vulkan driver for the CPU. It is a script, so that a crash of the driver is one test's.

It reads a pickled list of (SPIR-V, buffers) and writes the subgroup's width and the buffers after one workgroup of each.
"""

import pickle
import sys

ABSENT = 77


def device_of(vk):
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    cards = vk.vkEnumeratePhysicalDevices(instance)
    card = next(each for each in cards if "llvmpipe" in vk.vkGetPhysicalDeviceProperties(each).deviceName)
    subgroups = vk.VkPhysicalDeviceSubgroupProperties()
    vk.vkGetPhysicalDeviceProperties2(card, vk.VkPhysicalDeviceProperties2(pNext=subgroups))
    queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, queueCount=1, pQueuePriorities=[1.0])
    return vk.vkCreateDevice(card, vk.VkDeviceCreateInfo(pQueueCreateInfos=[queue]), None), subgroups.subgroupSize


def buffer_of(vk, device, data):
    about = vk.VkBufferCreateInfo(size=len(data), usage=vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
    buffer = vk.vkCreateBuffer(device, about, None)
    size = vk.vkGetBufferMemoryRequirements(device, buffer).size
    memory = vk.vkAllocateMemory(device, vk.VkMemoryAllocateInfo(allocationSize=size, memoryTypeIndex=0), None)
    vk.vkBindBufferMemory(device, buffer, memory, 0)
    view = vk.vkMapMemory(device, memory, 0, len(data), 0)
    view[:] = data
    return vk.VkDescriptorBufferInfo(buffer, 0, len(data)), view


def run(vk, device, code, contents):
    storage, compute, stage = (
        vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        vk.VK_PIPELINE_BIND_POINT_COMPUTE,
        vk.VK_SHADER_STAGE_COMPUTE_BIT,
    )
    buffers = [buffer_of(vk, device, each) for each in contents]
    bindings = [vk.VkDescriptorSetLayoutBinding(at, storage, 1, stage) for at in range(len(buffers))]
    set_layout = vk.vkCreateDescriptorSetLayout(device, vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings), None)
    layout = vk.vkCreatePipelineLayout(device, vk.VkPipelineLayoutCreateInfo(pSetLayouts=[set_layout]), None)
    module = vk.vkCreateShaderModule(device, vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code), None)
    entry = vk.VkPipelineShaderStageCreateInfo(stage=stage, module=module, pName="main")
    pipeline = vk.vkCreateComputePipelines(
        device, None, 1, [vk.VkComputePipelineCreateInfo(stage=entry, layout=layout)], None
    )[0]
    sizes = [vk.VkDescriptorPoolSize(storage, len(buffers))]
    pool = vk.vkCreateDescriptorPool(device, vk.VkDescriptorPoolCreateInfo(maxSets=1, pPoolSizes=sizes), None)
    bound = vk.vkAllocateDescriptorSets(
        device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[set_layout])
    )[0]
    for at, (buffer, _) in enumerate(buffers):
        write = vk.VkWriteDescriptorSet(
            dstSet=bound, dstBinding=at, descriptorType=storage, descriptorCount=1, pBufferInfo=[buffer]
        )
        vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)
    command_pool = vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(queueFamilyIndex=0), None)
    commands = vk.vkAllocateCommandBuffers(
        device, vk.VkCommandBufferAllocateInfo(commandPool=command_pool, commandBufferCount=1)
    )[0]
    vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
    vk.vkCmdBindPipeline(commands, compute, pipeline)
    vk.vkCmdBindDescriptorSets(commands, compute, layout, 0, 1, [bound], 0, None)
    vk.vkCmdDispatch(commands, 1, 1, 1)
    vk.vkEndCommandBuffer(commands)
    queue = vk.vkGetDeviceQueue(device, 0, 0)
    vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
    vk.vkQueueWaitIdle(queue)
    return [bytes(view) for _, view in buffers]


def main():
    try:
        import vulkan as vk

        device, width = device_of(vk)
    except Exception:  # the package, the loader or the driver
        return ABSENT
    pickle.dump((width, [run(vk, device, *each) for each in pickle.load(sys.stdin.buffer)]), sys.stdout.buffer)
    return 0


if __name__ == "__main__":
    sys.exit(main())
